// Numbers, dates, expressions and edits, with no browser.
import { describe, expect, test } from 'vitest';
import { asComparison, asExpression } from '../../daemon/contract/conditions.ts';
import { compareText } from '../../daemon/page/same-text.ts';
import { planFrom } from '../../daemon/skills/drafting/build-plan.ts';
import { numberIn, readCell, typesFitting } from '../../daemon/skills/format/columns.ts';
import { applyEdits, editedProse } from '../../daemon/skills/format/edits.ts';
import { evaluate } from '../../daemon/skills/format/expressions.ts';
import { meets } from '../../daemon/skills/format/row-conditions.ts';
import { readPlan, writePlan } from '../../daemon/skills/format/steps-file.ts';

test.each([
  ['100.10 - 100', 0.1],
  ['0.1 + 0.2 == 0.3', true],
  ['1000000.07 - 1000000 > 0.07', false],
  ['sum(x) == 0', true],
  ['x.map(each, each * 3)[0] != 0.3', false],
  ['(1.1 + 2.2) * -(3 - 1)', -6.6],
  ['0.000000000012 * 10', 1.2e-10],
  ['7 / 2', 3],
  ['"a\\n" + "é😀"', 'a\né😀'],
  ['size([1] + [2]) == 2 ? "yes" : "no"', 'yes'],
  ['!(1 < 2 || false) == false', true],
  [`"${'Maria '.repeat(12)}7".matches('^([A-Za-z]+ ?)+$')`, false],
])('%s is %j', (expression, result) => {
  expect(evaluate(expression, { x: [0.1, 0.2, -0.3] })).toBe(result);
});

test('an expression that would stall the daemon is ended', () => {
  const x = Array.from({ length: 3000 }, (_, index) => index);
  expect(() => evaluate('x.all(a, x.all(b, x.all(c, c >= 0)))', { x })).toThrow('takes more than');
});

test.each([
  ['1/12/2027', '11/22/027', 'different'],
  ['1/2/27', '12/27/____', 'different'],
  ['1.12.2027', '11.22.027', 'different'],
  ['9:30', '93:0', 'different'],
  ['4/5/2027', '05/04/2027', 'different'],
  ['4/5/2027', '04/05/2027', 'reformatted'],
  ['9:30', '09:30', 'reformatted'],
  ['04052027', '04/05/2027', 'reformatted'],
  ['555-123-4567', '(555) 123-4567', 'reformatted'],
])('a field that was given %s and shows %s holds it %s', (entered, held, match) => {
  expect(compareText(entered, held)).toBe(match);
});

test.each([
  ['$25 $20', undefined],
  ['25 200 1', undefined],
  ['10^1', undefined],
  ['1 234.50 €', 1234.5],
  ['-$5', -5],
  ['($1,000)', -1000],
])('the cell %s is the number %s', (cell, number) => {
  expect(readCell(cell, 'number')).toBe(number);
});

test('a column is given only the types that all its cells have', () => {
  expect(typesFitting(['Jan 2, 2027', '', '2027-03-01T10:00:00Z'])).toEqual(['date']);
  expect(typesFitting(['01/02/2027', '03/04/2027'])).toEqual(['DD/MM/YYYY', 'MM/DD/YYYY']);
  expect(typesFitting(['01/02/2027', '13/04/2027 10:15'])).toEqual(['DD/MM/YYYY']);
  expect(typesFitting(['12', '7'])).toEqual(['number']);
  expect(typesFitting(['00123', '7'])).toEqual([]);
  expect(['Due: $1,234.50', 'INV-42', '12,50 €', '2 of 3'].map(numberIn)).toEqual([
    '1234.50',
    '42',
    '12.50',
    undefined,
  ]);
});

test('a word is found whole and in any case, and a blank means no row', () => {
  const has = (value, Title) => meets({ Title }, { column: 'Title', test: 'has_word', value }, {});
  expect([has('old', 'Old rake'), has('old', 'Goldfish'), has('至急', '水やり至急です')]).toEqual([
    true,
    false,
    true,
  ]);
  expect(() => has(' ', 'Old rake')).toThrow('blank');
});

test('a condition that was made in review reads back as it was made, and compares numbers as numbers', () => {
  for (const made of [
    { name: 'item.Due date', test: 'is_not', value: 'say "hi"' },
    { name: 'total', test: 'above', value: '9' },
    { name: 'title', test: 'lacks', value: '{{word}}' },
  ])
    expect(asComparison(asExpression(made))).toEqual(made);
  expect(evaluate(asExpression({ name: 'total', test: 'above', value: '9' }), { total: '10' })).toBe(true);
});

describe('a draft', () => {
  const element = (target) => ({
    target,
    around: { own: [], row: [], near: [], within: [], attributes: [] },
  });
  const draft = (page_url, values, ...actions) =>
    planFrom(
      {
        actions: actions.map((each) => ({ at: '', tab: 'a', page_url, ...each })),
        secretValues: [],
        warnings: [],
      },
      values,
      () => false,
    ).plan;
  const save = { type: 'click', element: element({ role: 'button', name: 'Save' }) };
  const arrive = (url) => ({ type: 'navigate', by: 'page', url });

  test.each([['true'], ['Yes'], [true]])('makes a tick of the value %j, whatever its label says', (value) => {
    const tick = { type: 'check', checked: true, element: element({ role: 'checkbox', label: '購読' }) };
    expect(draft('https://a.example/', { newsletter: value }, tick)).toMatchObject({
      params: { newsletter: { type: 'boolean' } },
      steps: [{ checked: '{{newsletter}}' }],
    });
  });

  test('binds no value that is in an address by chance', () => {
    const choose = { type: 'select', values: ['ada'], element: element({ label: 'Assignee' }) };
    const fill = { type: 'fill', value: '1042', element: element({ label: 'Quantity' }) };
    const values = { assignee: 'ada', quantity: '1042', repository: 'garden' };
    const end = arrive('https://a.example/ada/garden/orders/1042');
    expect(draft('https://a.example/ada/garden/new', values, choose, fill, save, end)).toMatchObject({
      start: 'https://a.example/ada/{{repository}}/new',
      steps: [{}, {}, { expect: { url: '/*/{{repository}}/orders/*' } }],
    });
  });
});

describe('an edit', () => {
  const plan = readPlan(`format: 2
params: { title: {}, note: {} }
steps:
  - { action: read, target: { label: Total }, as: total }
  - { action: set, as: heading, value: 'title + " title " + [1].map(title, "x")[0]' }
  - { action: fill, target: { label: Title }, value: '{{title}} {{total}}' }
  - { action: fill, target: { label: Note }, value: '{{note}}' }
  - action: click
    target: { name: Save }
    commit: { sends: ['{{note}}', '{{title}}'] }
    expect: { text: 'Saved {{note}}', url: '/notes/{{note}}' }
`);
  const edited = (...edits) => readPlan(writePlan(applyEdits(plan, edits)));

  test('that drops a step drops its parameter and the checks of it', () => {
    const { params, steps } = edited({ op: 'drop_step', step: 4 });
    expect([Object.keys(params), steps[3].commit, steps[3].expect]).toEqual([
      ['title'],
      { sends: ['{{title}}'] },
      { url: '/notes/*' },
    ]);
    expect(() => edited({ op: 'drop_step', step: 1 })).toThrow('Another step needs total');
  });

  test('that renames follows the name into expressions and the prose', () => {
    const edits = [
      { op: 'rename_param', param: 'title', name: 'subject' },
      { op: 'drop_step', step: 4 },
    ];
    const after = edited(...edits);
    expect(after.steps[1].value).toBe('subject + " title " + [1].map(title, "x")[0]');
    const prose = 'Give `title`.\n\n## Parameters\n\n- `title` (string)\n- `note` (string)\n\nEnd.\n';
    expect(editedProse(prose, edits, after)).toBe(
      'Give `subject`.\n\n## Parameters\n\n- `subject` (string)\n\nEnd.\n',
    );
  });

  test('makes, changes and removes a loop', () => {
    const looped = edited({
      op: 'wrap_steps',
      step: 3,
      through: 5,
      set: { action: 'for_each', in: 'notes', as: 'item' },
    });
    const changed = applyEdits(looped, [{ op: 'change_step', step: '3.2', set: { value: '{{item}}' } }]);
    expect(changed.params).toEqual({ title: { type: 'string' }, notes: { type: 'list' } });
    expect(() => applyEdits(changed, [{ op: 'unwrap_step', step: 3 }])).toThrow('Another step needs item');
    expect(applyEdits(looped, [{ op: 'unwrap_step', step: 3 }])).toMatchObject({
      params: plan.params,
      steps: plan.steps,
    });
  });
});

test('what the request and the record must hold follows an entry that is dropped, changed or added', () => {
  const fields = { title: '{{title}}', kind: { value: '{{kind}}', as: 'id' } };
  const plan = readPlan(
    JSON.stringify({
      params: { title: {}, kind: {} },
      steps: [
        { action: 'fill', target: { label: 'Title' }, value: '{{title}}' },
        { action: 'select', target: { label: 'Kind' }, value: '{{kind}}' },
        {
          action: 'click',
          target: { name: 'Save' },
          commit: { request: 'POST /a', fields, verify: { from: 'landing', in: 'page', fields } },
        },
      ],
    }),
  );
  const commitWithout = (step) =>
    readPlan(writePlan(applyEdits(plan, [{ op: 'drop_step', step }]))).steps[1].commit;
  const title = { title: '{{title}}' };
  expect(commitWithout(2)).toEqual({
    request: 'POST /a',
    fields: title,
    verify: { from: 'landing', in: 'page', fields: title },
  });
  const changed = (set) => applyEdits(plan, [set]).steps.at(-1).commit;
  expect(changed({ op: 'change_step', step: 1, set: { value: 'Re: {{title}}' } }).verify.fields.title).toBe(
    'Re: {{title}}',
  );
  const note = { action: 'fill', target: { label: 'Note' }, value: '{{note}}' };
  expect(changed({ op: 'add_step', step: 1, set: note }).verify.unchecked).toEqual(['{{note}}']);
  expect(commitWithout(1)).toEqual({ request: 'POST /a', fields: { kind: fields.kind } });
});
