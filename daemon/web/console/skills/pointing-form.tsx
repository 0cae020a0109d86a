import { Plus, X } from 'lucide';
import { isDateType, TESTS, type Test, testInWords } from '../../../contract/conditions.ts';
import type { Pointed, Pointing } from '../../../contract/teaching.ts';
import { plural } from '../format.ts';
import { Button } from '../ui/button.tsx';
import { COLUMN_TYPES, Options } from './step-forms.tsx';

/** What a person says of the thing that they have clicked. */
export type Choice = Partial<Omit<Pointing, 'x' | 'y'>>;

interface Props {
  choice: Choice;
  pointed: Pointed;
  onChange(choice: Choice): void;
  onSeekPager(): void;
}

type List = NonNullable<Pointed['list']>;

const TAKES = {
  '': 'Every row',
  only: 'The one row',
  first: 'The first row',
  highest: 'The row with the highest',
  lowest: 'The row with the lowest',
};

const asName = (text: string) => text.replace(/\W+/g, '_').replace(/^\d+/, '') || undefined;

function Text({
  label,
  value = '',
  type = 'text',
  onChange,
}: {
  label: string;
  value?: string;
  type?: string;
  onChange(value: string): void;
}) {
  return (
    <label class="field">
      {label}
      <input
        type={type as 'text'}
        value={value}
        spellcheck={false}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}

function Pick({
  label,
  of,
  value,
  onChange,
}: {
  label: string;
  of: Record<string, string>;
  value?: string;
  onChange(value: string): void;
}) {
  return (
    <select aria-label={label} onChange={(event) => onChange(event.currentTarget.value)}>
      <Options of={of} chosen={value ?? ''} />
    </select>
  );
}

export function PointingForm(props: Props) {
  const { choice, pointed, onChange } = props;
  const set = (more: Choice) => onChange({ ...choice, ...more });
  const wider = (
    <Button
      label={pointed.list ? 'Not these rows' : 'Take more round it'}
      tone="quiet"
      onPress={() =>
        onChange({ name: choice.name, take: choice.take, wider: ((choice.wider ?? 0) + 1) % 20 })
      }
    />
  );
  const name = <Text label="Call it" value={choice.name} onChange={(text) => set({ name: asName(text) })} />;
  if (pointed.list)
    return (
      <>
        <ListForm {...props} list={pointed.list} />
        {choice.as === 'table' && name}
        {wider}
      </>
    );
  return (
    <>
      {choice.as === 'sign' ? (
        <Text
          label="Words that every run will see"
          value={choice.text}
          onChange={(text) => set({ text: text || undefined })}
        />
      ) : (
        <>
          <p class="callout green">{pointed.text}</p>
          {name}
        </>
      )}
      {wider}
    </>
  );
}

function ListForm({ choice, list, onChange, onSeekPager }: Props & { list: List }) {
  const { where = [], take, by, columns: types = {} } = choice;
  const set = (more: Choice) => onChange({ ...choice, ...more });
  // A list's columns have no headings, so a sample says which is which.
  const labelled = (some: List['columns']) =>
    Object.fromEntries(some.map(({ name, sample }) => [name, `${name} (${sample.slice(0, 30)})`]));
  const typesOf = (column?: string) => list.columns.find(({ name }) => name === column)?.types ?? [];
  const written = (column = '') =>
    typesOf(column).length > 1 && (
      <Pick
        label={`How ${column} is written`}
        of={{
          '': 'How is it written?',
          ...Object.fromEntries(typesOf(column).map((type) => [type, COLUMN_TYPES[type] ?? type])),
        }}
        value={types[column]}
        onChange={(type) => type && set({ columns: { ...types, [column]: type } })}
      />
    );
  return (
    <>
      <p class="callout green" role="status">
        {list.matches} of {plural(list.rows, 'row')} on this page.{' '}
        {list.has_next_page ? 'A run goes through the other pages too.' : 'No further page was found.'}
      </p>
      <Button
        label={list.has_next_page ? 'Something else turns the page' : 'Show what turns the page'}
        tone="quiet"
        onPress={onSeekPager}
      />
      <Pick
        label="Which rows"
        of={TAKES}
        value={take}
        onChange={(value) => set({ take: (value || undefined) as Choice['take'], by: undefined })}
      />
      {(take === 'highest' || take === 'lowest') && (
        <>
          <Pick
            label="By column"
            of={{ '': 'Which column?', ...labelled(list.columns.filter(({ types }) => types.length)) }}
            value={by}
            onChange={(column) => set({ by: column || undefined })}
          />
          {written(by)}
        </>
      )}
      {where.map((condition, at) => {
        const change = (more: Partial<typeof condition>) =>
          set({ where: where.with(at, { ...condition, ...more }) });
        const [type] = typesOf(condition.column);
        const isOrder = (test: string) => /^(above|below|at_)/.test(test);
        const tests = (Object.keys(TESTS) as Test[]).filter((test) => type || !isOrder(test));
        return (
          <fieldset key={at} class="fields where">
            <legend class="row">
              {at ? 'And where' : 'Only where'}
              <Button
                label="Remove this condition"
                icon={X}
                square
                onPress={() => set({ where: where.toSpliced(at, 1) })}
              />
            </legend>
            <Pick
              label="Column"
              of={{ '': 'Any column', ...labelled(list.columns) }}
              value={condition.column}
              onChange={(column) =>
                change({
                  column: column || undefined,
                  test: isOrder(condition.test) && !typesOf(column).length ? 'has_word' : condition.test,
                })
              }
            />
            <Pick
              label="Test"
              of={Object.fromEntries(tests.map((test) => [test, testInWords(test, type)]))}
              value={condition.test}
              onChange={(test) => change({ test: test as Test })}
            />
            {isOrder(condition.test) && written(condition.column)}
            <div class="condition">
              <Text
                label="Value"
                type={isDateType(type) && isOrder(condition.test) ? 'date' : 'text'}
                value={condition.value}
                onChange={(value) => change({ value })}
              />
              <Text
                label="Ask each run for it as"
                value={condition.name}
                onChange={(text) => change({ name: asName(text) })}
              />
            </div>
          </fieldset>
        );
      })}
      <Button
        label="Only where…"
        icon={Plus}
        tone="quiet"
        onPress={() => set({ where: [...where, { column: list.column, test: 'has_word', value: '' }] })}
      />
      {choice.as === 'table' && !take && <Columns choice={choice} list={list} set={set} />}
    </>
  );
}

function Columns({ choice, list, set }: { choice: Choice; list: List; set(more: Choice): void }) {
  const keep = choice.keep ?? Object.fromEntries(list.columns.map(({ name }) => [name, name]));
  const nameOf = (column: string) => Object.keys(keep).find((name) => keep[name] === column);
  const rename = (column: string, name: string | undefined) => {
    const names = list.columns.map((each) => [each.name === column ? name : nameOf(each.name), each.name]);
    const { [column]: _, ...others } = choice.columns ?? {};
    set({
      keep: Object.fromEntries(names.filter(([each]) => each)),
      columns: name ? choice.columns : others,
    });
  };
  return (
    <fieldset class="fields columns">
      <legend>Columns to return</legend>
      {list.columns.map(({ name: column, sample }) => (
        <div key={column} class="row">
          <input
            type="checkbox"
            aria-label={`Return ${column}`}
            checked={Boolean(nameOf(column))}
            onChange={(event) => rename(column, event.currentTarget.checked ? column : undefined)}
          />
          <input
            aria-label={`Name of ${column}`}
            defaultValue={nameOf(column) ?? column}
            disabled={!nameOf(column)}
            onChange={(event) => rename(column, event.currentTarget.value || column)}
          />
          <small class="soft clip">{sample}</small>
        </div>
      ))}
    </fieldset>
  );
}
