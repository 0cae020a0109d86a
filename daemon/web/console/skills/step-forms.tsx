// The forms in which a reviewer makes and changes steps, loops, conditions and checks. Each reads back as a step's keys.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import {
  asComparison,
  asExpression,
  SIMPLE_TESTS,
  TESTS,
  type Test,
  testInWords,
} from '../../../contract/conditions.ts';
import type { AnyStep, Check, Condition } from '../../../contract/skill-steps.ts';
import type { Skill } from '../../../contract/skills.ts';
import type { Fields } from '../ui/dialog.tsx';
import { Checkbox, Field, Select, TextArea } from '../ui/fields.tsx';

type Keys = Record<string, unknown>;

export interface Form {
  fields: VNode;
  read(field: Fields): Keys;
}

export const NAME = { pattern: '[A-Za-z_]\\w*', hint: 'Letters, digits and _.' };
const PLACEHOLDERS = 'Write {{name}} for a value that changes from run to run.';

export const COLUMN_TYPES: Record<string, string> = {
  string: 'Text',
  number: 'A number, like 1,234.50',
  'number with a decimal comma': 'A number, like 1.234,50',
  date: 'A date, like 2031-04-25 or Apr 25, 2031',
  'DD.MM.YYYY': 'A date, like 25.04.2031',
  'DD/MM/YYYY': 'A date, like 25/04/2031',
  'MM/DD/YYYY': 'A date, like 04/25/2031',
};

export function Options({ of, chosen }: { of: Record<string, string> | string[]; chosen?: string }) {
  const entries = Array.isArray(of) ? of.map((value) => [value, value]) : Object.entries(of);
  // What a step says already stays, also if it is none of the usual.
  if (chosen && !entries.some(([value]) => value === chosen)) entries.push([chosen, chosen]);
  return entries.map(([value, text]) => (
    <option key={value} value={value} selected={value === chosen || undefined}>
      {text}
    </option>
  ));
}

const choice = (label: string, name: string, of: Record<string, string> | string[], chosen?: string) => (
  <Select label={label} name={name}>
    <Options of={of} chosen={chosen} />
  </Select>
);

const stepsOf = ({ outline }: Skill) => outline.map(({ keys }) => keys as AnyStep);

/** The columns that the skill says a list has, with their types. */
function columnsOf(skill: Skill, list?: string): Record<string, string> {
  const entries = stepsOf(skill).flatMap((step) => {
    if (step.action !== 'extract' || (list && step.as !== list)) return [];
    const named = [
      ...(step.key ?? []),
      ...(step.where ?? []).flatMap(({ column }) => column ?? []),
      ...Object.keys(step.columns ?? {}),
    ];
    const kept = step.keep ? Object.entries(step.keep) : named.map((name) => [name, name] as const);
    return kept.map(([name, column]) => [name, step.columns?.[column] ?? 'string']);
  });
  return Object.fromEntries(entries);
}

/** What a condition can test, with its type. */
function valuesOf(skill: Skill): Record<string, string> {
  const made = stepsOf(skill).flatMap((step) => {
    if (step.action === 'extract') return [[`size(${step.as})`, 'number']];
    if (step.action === 'read' || step.action === 'set')
      return [[step.as, step.action === 'set' ? 'number' : 'string']];
    if (step.action !== 'for_each' && step.action !== 'pick') return [];
    const columns = Object.entries(columnsOf(skill, step.in));
    return columns.length
      ? columns.map(([name, type]) => [`${step.as}.${name}`, type])
      : [[step.as, 'string']];
  });
  return Object.fromEntries([
    ...Object.entries(skill.params).map(([name, { type }]) => [name, type]),
    ...made,
  ]);
}

const listsOf = (skill: Skill) => [
  ...Object.keys(skill.params).filter((name) => skill.params[name]?.type === 'list'),
  ...stepsOf(skill).flatMap((step) => (step.action === 'extract' ? step.as : [])),
];

const join = (...forms: (Form | undefined)[]): Form => ({
  fields: <>{forms.map((form) => form?.fields)}</>,
  read: (field) => Object.assign({}, ...forms.map((form) => form?.read(field))),
});

function text(key: string, label: string, value = '', more: Partial<Parameters<typeof Field>[0]> = {}): Form {
  const fields = value.includes('\n') ? (
    <TextArea label={label} name={key} defaultValue={value} hint={more.hint} />
  ) : (
    <Field label={label} name={key} defaultValue={value} {...more} />
  );
  return { fields, read: (field) => ({ [key]: field(key) || (key === 'value' ? '' : null) }) };
}

const output = (value = '') => text('as', 'Call it', value, { ...NAME, required: true });

export function conditionForm(skill: Skill, when = ''): Form {
  const known = asComparison(when);
  if (when && !known) return text('when', 'Only if', when, { hint: 'Empty it to do this always.' });
  const values = valuesOf(skill);
  const names = Object.keys(values).map((name) => [name, name.replace(/^size\((.*)\)$/, 'the number of $1')]);
  return {
    fields: (
      <div class="condition">
        {choice('Only if', 'tested', { '': 'Always', ...Object.fromEntries(names) }, known?.name)}
        {choice(
          'Test',
          'test',
          Object.fromEntries(SIMPLE_TESTS.map((test) => [test, TESTS[test]])),
          known?.test ?? 'is',
        )}
        <Field label="Compared with" name="compared" defaultValue={known?.value} />
      </div>
    ),
    read(field) {
      const [name, test, value] = [field('tested'), field('test') as Test, field('compared')];
      if (known && name === known.name && test === known.test && value === known.value) return { when };
      return { when: name ? asExpression({ name, test, value }, values[name]) : null };
    },
  };
}

/** For `expect`, for an `if`'s `page`, or for a `repeat`'s `until`. */
export function checkForm(key: string, lead: string, check: Check = {}): Form {
  const others = {
    visible: 'its element is there',
    gone: 'its element is gone',
    change: 'the page reacts',
  } as const;
  const kept = (Object.keys(others) as (keyof typeof others)[]).filter((name) => check[name]);
  return {
    fields: (
      <>
        <Field label={`${lead} the page shows`} name="shows" defaultValue={check.text} hint={PLACEHOLDERS} />
        <Field label={`${lead} the page does not show`} name="lacks" defaultValue={check.no_text} />
        <Field
          label={`${lead} the address is`}
          name="address"
          defaultValue={check.url}
          hint="Such as /orders/*"
        />
        {kept.map((name) => (
          <Checkbox key={name} label={`${lead} ${others[name]}`} name={name} checked />
        ))}
      </>
    ),
    read(field) {
      const typed = Object.entries({ text: field('shows'), no_text: field('lacks'), url: field('address') });
      const parts = [...typed, ...kept.map((name) => [name, field(name) && check[name]])].filter(
        ([, value]) => value,
      );
      return { [key]: parts.length ? Object.fromEntries(parts) : null };
    },
  };
}

function extractForm(skill: Skill, step: Partial<Extract<AnyStep, { action: 'extract' }>>): Form {
  const where: Partial<Condition>[] = [...(step.where ?? []), {}];
  const kept = Object.entries(step.keep ?? {});
  const named = [
    ...kept.map(([, column]) => column),
    ...Object.keys(step.keep ? {} : columnsOf(skill, step.as ?? '-')),
  ];
  const columns = [...new Set([...named, ...Object.keys(step.columns ?? {})]), ''];
  const tests = (type?: string) =>
    Object.fromEntries(Object.keys(TESTS).map((test) => [test, testInWords(test as Test, type)]));
  return {
    fields: (
      <>
        {where.map(({ column, test, value }, at) => (
          <div key={at} class="condition">
            <Field
              label={at ? 'And where' : 'Only where'}
              name={`column-${at}`}
              defaultValue={column}
              placeholder="Any column"
              options={columns}
            />
            {choice('Test', `test-${at}`, tests(step.columns?.[column ?? '']), test)}
            <Field
              label="Value"
              name={`value-${at}`}
              defaultValue={value}
              placeholder="Empty: no condition"
            />
          </div>
        ))}
        {columns.map((column, at) => (
          <div key={column} class="condition">
            <Field label={column ? 'Column' : 'Another column'} name={`typed-${at}`} defaultValue={column} />
            {choice('Holds', `type-${at}`, COLUMN_TYPES, step.columns?.[column])}
            {step.keep && (
              <Field
                label="Returned as"
                name={`kept-${at}`}
                defaultValue={kept.find(([, each]) => each === column)?.[0]}
                placeholder="Not returned"
              />
            )}
          </div>
        ))}
        <Checkbox label="Read only the first page" name="first" checked={step.pages === 1} />
      </>
    ),
    read(field) {
      const conditions = where
        .map((_, at) => ({
          column: field(`column-${at}`) || undefined,
          test: field(`test-${at}`),
          value: field(`value-${at}`),
        }))
        .filter(({ value }) => value);
      const pairs = (key: string, value: string) =>
        columns
          .map((_, at) => [field(`${key}-${at}`), field(`${value}-${at}`)])
          .filter(([a, b]) => a && b && b !== 'string');
      const some = (entries: string[][]) => (entries.length ? Object.fromEntries(entries) : null);
      return {
        where: conditions.length ? conditions : null,
        columns: some(pairs('typed', 'type')),
        keep: some(pairs('kept', 'typed')),
        pages: field('first') ? 1 : step.pages === 1 ? null : step.pages,
      };
    },
  };
}

function setForm(skill: Skill, value = ''): Form {
  const sums = listsOf(skill).flatMap((list) => [
    [`size(${list})`, `The number of ${list}`],
    ...Object.entries(columnsOf(skill, list))
      .filter(([, type]) => type.startsWith('number'))
      .map(([name]) => [name, `row[${JSON.stringify(name)}]`])
      .map(([name, cell]) => [
        `sum(${list}.map(row, ${cell} != null, ${cell}))`,
        `The total of ${name} in ${list}`,
      ]),
  ]);
  if (!sums.length || (value && !sums.some(([each]) => each === value)))
    return text('value', 'Work out', value, { required: true, hint: 'Such as price * quantity' });
  return {
    fields: choice('Work out', 'value', Object.fromEntries(sums), value),
    read: (field) => ({ value: field('value') }),
  };
}

const ORDERS = {
  first: 'The first row',
  only: 'The only row',
  highest: 'The row with the highest',
  lowest: 'The row with the lowest',
};

/** What can be said of a step of this kind, apart from its condition and its checks. */
function ownForm(skill: Skill, step: Partial<AnyStep>): Form | undefined {
  const list = (value?: string) =>
    text('in', 'In the list', value ?? listsOf(skill)[0], {
      required: true,
      options: listsOf(skill),
      hint: 'A new name becomes a list that each run is given.',
    });
  switch (step.action) {
    case 'open':
      return text('url', 'Address', step.url, { required: true, hint: PLACEHOLDERS });
    case 'fill':
    case 'type':
      return text('value', 'Text', step.value, { hint: PLACEHOLDERS });
    case 'select': {
      const { fields } = text('value', 'Option', step.value?.join('\n'), {
        required: true,
        hint: PLACEHOLDERS,
      });
      return { fields, read: (field) => ({ value: field('value').split('\n') }) };
    }
    case 'check': {
      const { fields } = text('checked', 'Ticked', String(step.checked), {
        options: ['true', 'false'],
        hint: PLACEHOLDERS,
      });
      return {
        fields,
        read: (field) => ({ checked: { true: true, false: false }[field('checked')] ?? field('checked') }),
      };
    }
    case 'read': {
      const { fields } = text('label', 'The label beside the value', '', { required: true });
      return join(
        step.target ? undefined : { fields, read: (field) => ({ target: { label: field('label') } }) },
        output(step.as),
      );
    }
    case 'extract':
      return join(output(step.as), extractForm(skill, step));
    case 'set':
      return join(setForm(skill, step.value), output(step.as));
    case 'pick':
      return join(
        list(step.in),
        { fields: choice('Take', 'order', ORDERS, step.order), read: (field) => ({ order: field('order') }) },
        text('by', 'Highest or lowest in the column', step.by, { options: Object.keys(columnsOf(skill)) }),
        output(step.as ?? 'item'),
      );
    case 'call': {
      const given = Object.entries(step.params ?? {}).map((pair) => pair.join('='));
      return join(text('skill', 'Skill', step.skill, { required: true }), {
        fields: (
          <TextArea
            label="Its values"
            name="given"
            rows={3}
            defaultValue={given.join('\n')}
            hint="One on each line, such as title={{title}}"
          />
        ),
        read: (field) => ({
          params: Object.fromEntries(
            [...field('given').matchAll(/^(\w+)=(.*)$/gm)].map(([, name, value]) => [name, value]),
          ),
        }),
      });
    }
    case 'for_each':
      return join(
        step.target ? undefined : list(step.in),
        text('as', 'Call each', step.as ?? 'item', { ...NAME, required: true }),
      );
    case 'if':
      return checkForm('page', 'And only if', step.page);
    case 'repeat':
      return join(
        text('times', 'This many times', step.times, { hint: 'A number, or the name of one.' }),
        checkForm('until', 'Or until', step.until),
      );
    case 'wait':
      return checkForm('expect', 'Until', step.expect);
    default:
      return undefined;
  }
}

/** A step on an element can be done to several, and keep what it downloads. */
function manyForm(skill: Skill, step: Partial<AnyStep>): Form | undefined {
  if (!/^(click|check|fill|select)$/.test(step.action ?? '')) return undefined;
  const { each, all, download } = step as Extract<AnyStep, { action: 'click' }>;
  const lists = Object.keys(skill.params).filter((name) => skill.params[name]?.type === 'list');
  const ways = {
    '': 'Once',
    '*': 'To every element that fits',
    ...Object.fromEntries(lists.map((name) => [name, `For each of ${name}`])),
  };
  const many: Form = {
    fields: choice('Do it', 'many', ways, each ?? (all ? '*' : '')),
    read: (field) => ({
      all: field('many') === '*' || (each && all) || null,
      each: lists.find((name) => name === field('many')) ?? null,
    }),
  };
  return join(
    many,
    step.action !== 'click'
      ? undefined
      : text('download', 'Return its download as', download, {
          pattern: NAME.pattern,
          placeholder: 'It downloads nothing',
        }),
  );
}

export function stepForm(skill: Skill, step: Partial<AnyStep>): Form {
  const condition = conditionForm(skill, step.when);
  return step.action === 'if'
    ? join(condition, ownForm(skill, step))
    : join(ownForm(skill, step), manyForm(skill, step), condition);
}

/** Asks first which kind of step, and then what that kind needs. */
export function KindForm({
  skill,
  kinds,
  label,
}: {
  skill: Skill;
  kinds: Record<string, string>;
  label: string;
}) {
  const [kind, setKind] = useState(Object.keys(kinds)[0]);
  return (
    <>
      <div class="field">
        <label for="field-action">{label}</label>
        <select id="field-action" name="action" onChange={(event) => setKind(event.currentTarget.value)}>
          <Options of={kinds} chosen={kind} />
        </select>
      </div>
      <div key={kind} class="fields">
        {stepForm(skill, { action: kind } as AnyStep).fields}
      </div>
    </>
  );
}
