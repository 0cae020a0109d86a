import { expect, test } from 'vitest';
import { DEVICES, openLink } from './link-page.ts';
import { startSetting } from './setting.ts';

const { site, browser, computer } = await startSetting({ '/sent': 'Thanks' });
const [NAME, PASSWORD] = [0x00ff00, 0xff0000];

const box = (colour) =>
  `style="display:block;width:280px;height:36px;margin:4px 10px;border:0;background:${colour}"`;
const form = (top) => `<form method="post" action="/sent" target="_top" style="margin:0;padding-top:${top}px">
  <input name="name" ${box('#0f0')}><input name="password" type="password" ${box('#f00')}><button>Go</button></form>`;

let pages = 0;
async function open(html, device) {
  const path = `/${++pages}`;
  site.pages[path] = `<!doctype html><body style="margin:0">${html}`;
  site.requests.length = 0;
  return openLink(browser, (await computer.signIns.begin({ url: site.url(path) })).link, device);
}
const sent = () => site.requests.filter(({ path }) => path === '/sent').map(({ body }) => body);

test.each([
  ['upright, high', form(10), DEVICES.upright],
  ['upright, low', form(440), DEVICES.upright],
  ['under a keyboard that lies over the page', form(290), { ...DEVICES.upright, overlays: true }],
  [
    'in a frame',
    `<iframe style="border:0;width:100%;height:520px" srcdoc='${form(400)}'></iframe>`,
    DEVICES.upright,
  ],
  ['in landscape, high', form(0), DEVICES.landscape],
  ['in landscape, low', form(180), DEVICES.landscape],
])('each text lands in the field that was tapped: %s', async (_where, html, device) => {
  const person = await open(html, device);
  await person.enterField(await person.sees(NAME));
  await person.sees(NAME);
  await person.type('ada');
  await person.compose('lovelace');
  await person.sees(NAME);
  await person.enterField(await person.sees(PASSWORD));
  await person.type('Yew-9é');
  await person.page.keyboard.press('Enter');
  await expect.poll(sent).toEqual(['name=adalovelace&password=Yew-9%C3%A9']);
});

test('Enter after Paste sends the form, with the password once', async () => {
  const person = await open(form(10), DEVICES.upright);
  const { page } = person;
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate(() => navigator.clipboard.writeText('Larch'));
  await person.enterField(await person.sees(PASSWORD));
  await page.getByRole('button', { name: 'Paste' }).tap();
  await page.keyboard.press('Enter');
  await expect.poll(sent).toEqual(['name=&password=Larch']);
});

test("a list near the bottom and a page's questions are drawn at the phone's size", async () => {
  const options = Array.from({ length: 40 }, (_, index) => `<option>Country ${index}`).join('');
  const person = await open(
    `<div style="height:500px"></div><select ${box('#0f0')}
      onchange="fetch('/sent', { method: 'POST', body: [value, confirm('Sure?'), confirm('Sure?'), prompt('Why?')] })">${options}</select>`,
    DEVICES.upright,
  );
  const sheet = person.page.getByRole('dialog');
  await person.press(await person.sees(NAME));
  await sheet.waitFor();
  await sheet.getByRole('option', { name: 'Country 37' }).tap();
  await sheet.getByText('Sure?').waitFor();
  expect((await sheet.getByRole('button', { name: 'OK' }).boundingBox()).height).toBeGreaterThanOrEqual(44);
  await sheet.getByRole('button', { name: 'OK' }).tap();
  await sheet.getByRole('button', { name: 'Cancel' }).tap();
  await sheet.getByLabel('Answer').fill('So');
  await sheet.getByRole('button', { name: 'OK' }).tap();
  await expect.poll(sent).toEqual(['Country 37,true,false,So']);
});
