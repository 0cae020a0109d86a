import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { vncOn } from '../support/viewer.ts';
import { completed, takeOver, useStage } from './stage.ts';

const stage = useStage();

async function latest(session) {
  await session.control.release();
  const { handoffs } = await session.handoffs.list({ limit: 1 });
  return session.handoffs.get(handoffs[0].handoff_id);
}

async function at(page) {
  const session = await stage.session();
  await session.page.navigate(page.url);
  return [session, await takeOver(session)];
}

function storedFor(session) {
  const dir = join(stage.daemon.home, 'computers');
  const paths = readdirSync(dir, { recursive: true }).filter((path) =>
    path.includes(`${session.name}/state/handoffs/`),
  );
  return paths.map((path) => readFileSync(join(dir, path), 'utf8')).join('\n');
}

test("records a person's navigation, clicks and entries, and teaches a skill from them", async () => {
  const form =
    stage.page(`<form action="/orders/41" method="post"><input type="hidden" name="csrf" value="h1dden">
    <p>Customer <input name="customer"><p><label><input type="checkbox" name="rush"> Rush</label>
    <p><select name="size" aria-label="Size"><option>Small<option>Large</select>
    <p><button type="button" id="draft" onclick="did('draft')">Keep draft</button> <input name="note" placeholder="Note"><button>Send</button></form>`);
  const list = stage.page(
    `<ul>${['Ash', 'Cedar'].map((name) => `<li>${name} <a id="${name}" href="${form.path}?tree=${name}">Order</a>`).join('')}</ul>`,
  );
  stage.site.pages['/orders/41'] = '<h1>Ordered</h1>';
  const [session, person] = await at(list);
  await person.click('#Cedar');
  await person.click('[name=customer]');
  person.type('Adx');
  person.press('Backspace');
  person.type('a');
  await person.click('label');
  person.press('Tab');
  person.press('ArrowDown');
  await person.click('#draft');
  person.press('F2');
  await person.click('[name=note]');
  person.type('thanks');
  person.press('Enter');
  await person.until(`document.querySelector('h1')`);

  const handoff = await latest(session);
  expect(handoff).toMatchObject({
    handoff_id: `${session.name}:${(await session.control.get()).epoch}`,
    current_url: stage.site.url('/orders/41'),
    partial: false,
    nav: [{ url: `${form.url}?tree=Cedar` }, { url: stage.site.url('/orders/41') }],
    xhr_submit: [{ method: 'POST', url: `${form.url}/did` }],
    form_submit: [
      {
        method: 'POST',
        fields: [
          { name: 'customer', value: 'Ada' },
          { name: 'note', value: 'thanks' },
        ],
      },
    ],
  });
  expect(handoff.clicked_action.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['Order', 'Rush', 'Keep draft']),
  );
  expect(storedFor(session)).not.toContain('h1dden');

  const draft = await session.skills.teach({
    goal: 'Order a tree for a customer',
    params: { tree: 'Cedar', customer: 'Ada', size: 'Large', colour: 'green' },
  });
  expect(draft).toMatchObject({ name: 'order-tree', status: 'pending', origin: 'teach', start: list.url });
  expect(draft.warnings).toEqual([
    expect.stringContaining('"colour"'),
    expect.stringMatching(/No page was found that shows the result.*Press Enter.*never confirmed/),
  ]);
  expect(draft.steps.map(({ summary }) => summary)).toEqual([
    'Click the link "Order" in the row "{{tree}}"',
    'Fill the textbox labelled "Customer" with "{{customer}}"',
    'Check the checkbox labelled "Rush"',
    'Choose "{{size}}" in the combobox labelled "Size"',
    'Click the button "Keep draft"',
    'Press F2 in the button "Keep draft"',
    'Fill the textbox labelled "Note" with "thanks"',
    'Press Enter in the textbox labelled "Note"',
  ]);
  completed(
    await session.skills.run(draft.name, { tree: 'Ash', customer: 'Bo', size: 'Small' }, { trial: true }),
  );
  const sent = stage.site.requests.findLast(({ path }) => path === '/orders/41');
  expect(sent.body).toBe('csrf=h1dden&customer=Bo&rush=on&size=Small&note=thanks');
  expect(sent.headers.referer).toContain('tree=Ash');
});

test('never records a password, a one-time code or a card, also when shown or sent in a URL', async () => {
  const typed = {
    a: 'hunter "2"/x&y',
    b: 'shown-first',
    c: '493027',
    d: '4242 4242 4242 4242',
    e: '737',
    f: 'masked-later',
  };
  const page =
    stage.page(`<form action="/welcome"><p><input name="user" aria-label="User"><p><input name="a" type="password">
    <p><input name="b" type="password"><button type="button" id="show" onclick="b.type = 'text'; f.type = 'password'">Show</button>
    <p><input name="c" autocomplete="one-time-code"><p><input name="d"><p><label>CVC <input name="e"></label><p><input name="f">
    <button id="go">Go</button></form>`);
  stage.site.pages['/welcome'] = (_request, _response, url) =>
    `<a id="echo" href="#">Forget ${url.searchParams.get('b')}</a>`;
  const [session, person] = await at(page);
  const enter = async (name, text = typed[name]) => {
    await person.click(`[name=${name}]`);
    person.type(text);
  };
  await enter('user', 'ada-lovelace');
  for (const name of 'af') await enter(name);
  await person.click('#show');
  for (const name of 'bcde') await enter(name);
  await person.click('#go');
  await person.click('#echo');
  await person.until(`location.href.endsWith('#')`);
  const received = stage.site.requests.findLast(({ path }) => path === '/welcome').url.searchParams;
  expect(Object.fromEntries(received)).toEqual({ user: 'ada-lovelace', ...typed });

  const handoff = await latest(session);
  const draft = await session.skills.teach({
    goal: `Sign in with ${typed.b}`,
    params: { user: 'ada-lovelace', password: typed.a },
  });
  const kept = [JSON.stringify([handoff, draft]), storedFor(session)];
  for (const text of kept) {
    expect(text).toContain('ada-lovelace');
    for (const part of ['hunter', 'shown-f', '493027', '4242 42', '4242+42', '=737', '"737"', 'masked'])
      expect(text).not.toContain(part);
  }
  expect(Object.keys(draft.params)).toEqual(['user']);
  expect(Object.keys(draft.secrets)).toHaveLength(6);
  expect(draft.secrets.password.origins).toEqual([stage.site.url('')]);
});

test('follows a person into closed shadow roots, frames and dialogs', async () => {
  const save = (what) => `<button style="width:100px;height:40px" onclick="top.did('${what}')">Save</button>`;
  const shadow = (mode, html) =>
    `<div style="height:50px"><template shadowrootmode="${mode}">${html}</template></div>`;
  stage.site.pages['/framed'] = `<body style="margin:0">${shadow('closed', save('framed'))}`;
  const page =
    stage.page(`<body style="margin:0">${shadow('open', save('open'))}${shadow('closed', save('closed'))}<iframe src="/framed"></iframe>
    <button id="rename" onclick="did(prompt('New name'))">Rename</button>`);
  const [session, person] = await at(page);
  for (const [index, y] of [120, 70, 20].entries()) {
    person.clickAt(50, y);
    await expect.poll(() => page.done.length).toBe(index + 1);
  }
  await person.click('#rename');
  await person.dialog();
  await expect
    .poll(
      () => {
        if (page.done.length < 4) for (const key of ['Control+a', 'x', 'Enter']) person.press(key);
        return page.done.at(-1);
      },
      { interval: 1000 },
    )
    .toBe('x');
  await session.control.release();

  const draft = await session.skills.teach({ goal: 'Save all', params: { name: 'x' } });
  const { run } = await stage.runner(session, draft, page);
  completed(await run({ name: 'Elm' }));
  expect(page.done).toEqual(['framed', 'closed', 'open', 'Elm']);
});

test("records what is typed into an editor that writes its own frame's document", async () => {
  const [session, person] = await at(
    stage.page(`<button onclick="const frame = document.body.appendChild(document.createElement('iframe'));
      frame.contentDocument.open(); frame.contentDocument.write('<textarea style=width:100%;height:130px></textarea>');
      frame.contentDocument.close()">Edit</button>`),
  );
  await person.click('button');
  await person.until('frames.length');
  const [x, y] = await person.see(`[frames[0].frameElement.offsetLeft, frames[0].frameElement.offsetTop]`);
  person.clickAt(Math.round(x) + 60, Math.round(y) + 60);
  await person.until(`frames[0].document.activeElement.localName === 'textarea'`);
  person.type('Water weekly');
  await person.until(`frames[0].document.activeElement.value === 'Water weekly'`);
  expect(JSON.stringify(await latest(session))).toContain('Water weekly');
});

test('announces each hand-off, and lists them back in time a page at a time', async () => {
  const session = await stage.session();
  await expect(session.skills.teach({ goal: 'Nothing' })).rejects.toMatchObject({
    slug: 'handoff-not-found',
  });
  const announced = [];
  const listening = (async () => {
    for await (const event of session.control.events({ after: 0 })) {
      if (event.type === 'handoff_completed' && announced.unshift(event.handoff_id) === 3) return;
    }
  })();
  for (let round = 0; round < 3; round++) {
    await session.control.take();
    await expect(session.skills.teach({ goal: 'Early' })).rejects.toMatchObject({
      slug: 'handoff-unavailable',
    });
    await session.control.release();
  }
  await listening;

  const first = await session.handoffs.list({ limit: 2 });
  const second = await session.handoffs.list({ limit: 2, before: first.next_before });
  expect([...first.handoffs, ...second.handoffs].map(({ handoff_id }) => handoff_id)).toEqual(announced);
  expect(second.next_before).toBe('');
  await expect(session.handoffs.get('../index')).rejects.toMatchObject({ slug: 'handoff-not-found' });
  await expect(session.skills.teach({ goal: 'Nothing' })).rejects.toMatchObject({
    extensions: { result: { terminal_reason: 'not_reusable' } },
  });
});

test('records nothing in a blind session', async () => {
  const page = stage.page(
    `<body style="margin:0"><button style="width:200px;height:90px" onclick="did('pressed')">Private</button>`,
  );
  const session = await stage.session({ blind: true, url: page.url });
  await session.control.take();
  const person = await vncOn(session);
  await expect
    .poll(
      () => {
        person.click(50, 50);
        return page.done.length;
      },
      { interval: 300 },
    )
    .toBeGreaterThan(0);
  await session.control.release();

  expect((await session.handoffs.list()).handoffs).toEqual([]);
  expect(storedFor(session)).toBe('');
  for (const call of [() => session.skills.teach({ goal: 'Peek' }), () => session.skills.startRecording()])
    await expect(call()).rejects.toMatchObject({ slug: 'blind-session' });
});
