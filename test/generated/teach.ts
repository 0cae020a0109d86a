// Shows an application's job once, as a careful user of the page tools would.
import { setTimeout as delay } from 'node:timers/promises';
import { closeLabel, EXAMPLE_ID, fieldsOf, LABELS, listPath, startPath } from './site/model.ts';
import { ACCOUNT } from './site/server.ts';

const PATIENCE_MS = 15_000;

async function until(what, condition) {
  for (const end = Date.now() + PATIENCE_MS; !(await condition()); await delay(20))
    if (Date.now() > end) throw new Error(`The example did not get as far as ${what}.`);
}

function teacherOf(t, site, page, { params }) {
  const click = (role, name, more = {}) => page.click({ role, name, ...more });
  const kept = (operation) =>
    site.store[t.badExample ? 'attempts' : 'ledger'].some((entry) => entry.operation === operation);
  const accept = () =>
    until('its dialog', () =>
      page.run({ action: 'dialog', accept: true, timeout_ms: 2000 }).catch(() => undefined),
    );
  // Looking leaves no step in the recording, as a `wait` would.
  const sees = (selector) =>
    until(selector, async () => (await page.find({ selector }).catch(() => undefined))?.matches?.length);

  const enter = {
    async priority(label) {
      if (t.redraw === 'late') await sees('[data-loaded] :is(select, input, div)');
      if (t.list === 'radios') await page.run({ action: 'check', role: 'radio', name: label, checked: true });
      else if (t.list === 'suggests') {
        await page.fill({ label: LABELS.priority }, label);
        for (const key of ['ArrowDown', 'Enter']) await page.run({ action: 'press', key });
      } else await page.select({ role: 'combobox', name: LABELS.priority }, label);
      if (t.redraw === 'refresh') await sees('[data-loaded] :is(select, input, div)');
    },
    async reference(text) {
      if (t.terms) await page.run({ action: 'scroll', selector: '#terms', direction: 'down', pixels: 2000 });
      await page.fill({ label: LABELS.reference }, text);
    },
    urgent: (checked) =>
      t.box
        ? page.click({ selector: '[for=urgent], .tick' })
        : page.run({ action: 'check', label: LABELS.urgent, checked: String(checked) === 'true' }),
    notes: (text) => page.run({ action: t.enterSends ? 'type' : 'fill', label: LABELS.notes, text }),
    async file(path) {
      await page.run({ action: 'upload', label: LABELS.file, paths: [path] });
      if (t.upload === 'signed')
        await until('its upload', async () => (await page.snapshot()).text.includes('Attached'));
    },
  };

  async function commit(button, operation) {
    if (button) await click('button', button);
    if (t.confirm && operation !== 'comment') await accept();
    await until(`its ${operation}`, () => kept(operation));
    if (t.success === 'alert') await site.quiet().then(accept);
    await site.quiet();
  }

  async function fillAndSave(operation) {
    if (t.fold) await page.click({ selector: '#fold' });
    if (t.remembers) await click('button', 'Details');
    for (const field of fieldsOf(t)) {
      await (enter[field]?.(params[field]) ?? page.fill({ label: LABELS[field] }, params[field]));
      if (t.timer) await site.quiet();
      if (t.twoSteps && field === 'name') await commit('Save', 'create');
    }
    await commit(t.autosave === 'field' ? undefined : 'Save', operation);
    if (!t.looks || t.badExample) return;
    if (t.success !== 'list' || t.optimistic) await click('link', 'Overview');
    if (t.shown !== 'list') await click('link', params.name);
    await site.quiet();
  }

  async function search() {
    await page.fill({ label: 'Search' }, params.name);
    await until('its results', () => site.store.visitor.query === params.name);
    await site.quiet();
  }

  async function create() {
    await click('link', `New ${t.noun}`);
    await fillAndSave(t.timer || t.twoSteps ? 'update' : 'create');
  }

  return {
    create,
    attach: create,
    async twoCommits() {
      await create();
      await page.fill({ label: 'Comment' }, params.comment);
      await commit('Post', 'comment');
    },
    async edit() {
      if (t.search) await search();
      if (t.reworded) {
        await click('link', params.name);
        await page.click({ selector: '#change' });
      } else if (t.likeRows) await page.click({ selector: `td:last-child [href$="/${EXAMPLE_ID}/edit"]` });
      else await click('link', 'Edit', { row: params.name });
      await fillAndSave('update');
    },
    act: () => commit(closeLabel(t), 'close'),
    async bulk() {
      for (const row of [params.other, params.name])
        await page.run({ action: 'check', role: 'checkbox', name: 'Select', row, checked: true });
      await commit('Close selected', 'close');
    },
    async export() {
      await search();
      const { downloads } = await click('button', 'Export');
      if (!downloads?.length) await page.wait({ download: true });
    },
  };
}

/** Resolves with the draft. */
export async function teach(t, site, session, example, name) {
  const { page, skills } = session;
  if (t.fault === 'expires') {
    await page.navigate(`${site.origin}/login`);
    await page.fill({ label: 'User' }, ACCOUNT.user);
    await page.fill({ label: 'Password' }, ACCOUNT.password);
    await page.click({ role: 'button', name: 'Sign in' });
  }
  await skills.startRecording();
  await page.navigate(site.url(t.job === 'act' ? `${listPath(t)}/${example.params.number}` : startPath(t)));
  await teacherOf(t, site, page, example)[t.job]();
  return skills.finishRecording({ name, params: example.params });
}
