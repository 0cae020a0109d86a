// Each rule has a recording, what the draft of it must contain, and proof that it is this rule's doing.
import { expect, test } from 'vitest';
import { planFrom } from '../../daemon/skills/drafting/build-plan.ts';
import { RULES } from '../../daemon/skills/drafting/rules/index.ts';
import { EXAMPLES } from './drafting-examples.ts';

const everyRule = Object.values(RULES).flat();

function draft({ actions, values = {} }, rules) {
  const recorded = structuredClone(actions).map((action) => ({
    at: '',
    tab: 'first',
    page_url: 'https://shop.example/trees',
    ...action,
  }));
  return planFrom({ actions: recorded, secretValues: [], warnings: [] }, values, () => false, rules);
}

test('every drafting rule has an example', () => {
  expect(Object.keys(EXAMPLES).sort()).toEqual(everyRule.map(({ name }) => name).sort());
});

test.each(everyRule.map(({ name }) => name))('%s', (name) => {
  const example = EXAMPLES[name];
  const drafted = ({ plan, warnings }) => ({ ...plan, warnings });
  expect(drafted(draft(example, RULES))).toMatchObject(example.gives);

  const others = Object.entries(RULES).map(([kind, rules]) => [
    kind,
    rules.filter((rule) => rule.name !== name),
  ]);
  expect(drafted(draft(example, Object.fromEntries(others)))).not.toMatchObject(example.gives);
});

test('steps that differ are never taken for repeats of one', () => {
  const { actions } = EXAMPLES['do to every match what was done to each that a value picked'];
  const [first] = actions;
  const other = { ...first, element: { ...first.element, target: { role: 'link', name: 'Close' } } };
  expect(
    draft({ actions: [first, other], values: { owner: 'Ada', count: '2' } }, RULES).plan.steps,
  ).toHaveLength(2);
});

test("a value is a list's option in any letter case, and one that is entered nowhere is named", () => {
  const [{ element }] = EXAMPLES['do to every match what was done to each that a value picked'].actions;
  const list = { ...element, target: { role: 'combobox', label: 'In stock' }, repeated: false };
  const actions = [{ type: 'select', element: list, values: ['True'] }];
  expect(draft({ actions, values: { stocked: 'true', note: 'Fragile' } }, RULES).plan).toMatchObject({
    steps: [{ value: ['{{stocked}}'] }],
    unentered: ['note'],
  });
});

test("a section keeps the title that told it from its neighbour, also below one with a record's name", () => {
  const [{ element }] = EXAMPLES['a section by a value in its title'].actions;
  const within = ['Permissions', 'User: Ada'];
  const button = {
    ...element,
    target: { ...element.target, within: within[0] },
    around: { ...element.around, within },
  };
  const actions = [
    { type: 'navigate', by: 'address', url: 'https://shop.example/users/Ada' },
    { type: 'click', element: button },
  ];
  expect(draft({ actions, values: { user: 'Ada' } }, RULES).plan.steps[1].target.within).toBe('Permissions');
});

test('a save is sent as the autosave before it was, unless a press made the record or the form grew', () => {
  const [{ element }] = EXAMPLES['let a field reformat its text as it did in the example'].actions;
  const [form, record] = ['new', '7/edit'].map((path) => `https://shop.example/trees/${path}`);
  const effects = (url, landing_url = undefined) => {
    const answer = { flags: { id: '*' }, echoes: [], saysNo: false };
    const request = { method: 'POST', url, status: 200, fields: [], carries: ['1'], tokens: [], answer };
    return { requests: [{ ...request, names: landing_url && ['7'] }], messages: [], shown: [], landing_url };
  };
  const save = { ...element, target: { role: 'button', name: 'Save' } };
  const commits = (first, isNew = false) =>
    draft(
      {
        actions: [
          {
            type: 'fill',
            element,
            value: 'Ash',
            at: '1',
            page_url: form,
            effects: effects(form, record),
            ...first,
          },
          { type: 'check', element: { ...element, isNew }, checked: true, at: '2', page_url: record },
          { type: 'click', element: save, at: '3', page_url: record, effects: effects(record) },
        ],
      },
      RULES,
    ).plan.steps.flatMap(({ commit }) => commit?.request ?? []);
  expect(commits()).toEqual(['POST /trees/new']);
  for (const both of [commits({ type: 'click' }), commits({}, true)])
    expect(both).toEqual(['POST /trees/new', 'POST /trees/*/edit']);
});
