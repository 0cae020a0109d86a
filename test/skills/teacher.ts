import { expect, onTestFinished } from 'vitest';
import { openConsole, press } from '../web/person.ts';
import { takeOver } from './stage.ts';

/** The first element of these whose first line is this text. */
export const saying = (selector, text) =>
  `([...document.querySelectorAll(${JSON.stringify(selector)})].find((each) => each.innerText.trim().split(/\\n/)[0] === ${JSON.stringify(text)}))`;

/** Someone who teaches in the console, with mouse and keys alone. */
export async function teacherAt({ browser, daemon, computer }, url) {
  const session = await computer.sessions.create({ url });
  const page = await openConsole(browser, daemon, `work/sessions/${session.name}`);
  const person = await takeOver(session);
  onTestFinished(async () => {
    await session.destroy({ clean: true });
  });
  const panel = page.getByRole('complementary', { name: 'Teaching' });
  const found = (element) =>
    element.startsWith('(') ? element : `document.querySelector(${JSON.stringify(element)})`;
  return {
    ...person,
    session,
    page,
    panel,

    /** Turns the wheel until the element is in the window. */
    async scrollTo(element) {
      const isInView = `${found(element)}.getBoundingClientRect().bottom < innerHeight - 20`;
      await person.until(found(element));
      await expect
        .poll(async () => (await person.see(isInView)) || person.clickAt(600, 500, 16), { interval: 200 })
        .toBe(true);
    },

    /** Chooses what to say of something, and clicks it in the picture. */
    async pointAt(way, element) {
      await person.until(`document.readyState === 'complete' && ${found(element)}`);
      await press(panel, way);
      const [x, y] = await person.see(`(({ x, y, width, height }) =>
        [(x + Math.min(width / 2, 20)) / innerWidth, (y + height / 2) / innerHeight])(${found(element)}.getBoundingClientRect())`);
      const layer = page.locator('.pointer-layer');
      const { width, height } = await layer.boundingBox();
      await layer.click({ position: { x: x * width, y: y * height } });
      await panel.getByRole('button', { name: /Not these rows|Take more round it/ }).waitFor();
    },

    /** Into the date field that has the focus, from its first part. */
    async typeDate(digits) {
      await person.until(`document.activeElement.type === 'date'`);
      for (const key of ['ArrowLeft', 'ArrowLeft']) person.press(key);
      person.type(digits);
      await person.until(`document.activeElement.value.startsWith('${digits.slice(4)}')`);
    },

    async keep() {
      await press(panel, 'Keep');
      await panel.getByRole('list', { name: 'Recorded so far' }).waitFor();
    },

    async open(address) {
      const bar = page.locator('conifer-desktop').getByLabel('Address');
      await bar.fill(address);
      await bar.press('Enter');
      await person.until(
        `location.href === ${JSON.stringify(address)} && document.readyState === 'complete'`,
      );
    },

    /** Lets go, makes the draft and activates it. `names` renames the values that the dialog offers. */
    async finish(name, names = {}) {
      await press(page, 'Release control');
      await press(page, 'Teach a skill');
      const dialog = page.getByRole('dialog');
      await dialog.getByLabel('What does it do?').fill(name);
      await dialog.getByLabel('Skill name').fill(name);
      for (const row of await dialog.locator('.examples > .row').all())
        await row
          .getByRole('textbox', { name: /^Name/ })
          .fill(names[await row.locator('textarea').inputValue()] ?? '');
      await press(dialog, 'Make a draft');
      const activate = page.getByRole('button', { name: 'Activate', exact: true });
      await activate.or(dialog.getByRole('alert')).waitFor();
      expect(await dialog.getByRole('alert').allTextContents()).toEqual([]);
      await activate.click();
      await expect.poll(async () => (await computer.skills.get(name, 1)).status).toBe('active');
      const { steps_yaml } = await computer.skills.get(name);
      return async (values = {}) => {
        const run = await session.skills.run(name, values);
        expect(run.stopped?.message ?? run.status, `${run.stopped?.summary}\n${steps_yaml}`).toBe(
          'completed',
        );
        return run;
      };
    },
  };
}
