import { createHash } from 'node:crypto';
import type { Param, ParamValue, Plan } from '../../contract/skill-steps.ts';
import { checkValue } from '../../skills/format/param-values.ts';
import { flatten } from '../../skills/format/step-tree.ts';
import { usesIn } from '../../skills/format/template.ts';

/** How a row is known again, in another file or on another day. */
export interface RowIdentity {
  /** Of its values, however they were written. */
  digest: string;
  /** The digest and the `nth` that it has in its file, if a retry has corrected it. */
  written?: string;
  /** And the key that it has there. */
  writtenKey?: string;
  /** Of the files that it uploads, which `digest` knows by name. Only a batch's rows have it. */
  contents?: string;
  /** Of the values that say which record it concerns. */
  subject: string;
  /** Counted from 1 among the like rows of its file. */
  nth: number;
  /** `finds`: the skill finds its record by this column, and so changes that one and makes no other. */
  key?: { column: string; value: string; finds: boolean };
  /** Its file has other values for the same record too. */
  shared?: boolean;
  /** And some of them come after it. */
  followed?: boolean;
}

type Values = Record<string, ParamValue>;

const hash = (value: unknown) =>
  createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 22);

/** The parameters by which a skill finds a record that is there already: in an address, or in a target. */
export function findingParams({ params, start, steps }: Plan): string[] {
  const all = flatten(steps);
  const lastCommit = all.findLastIndex((step) => 'commit' in step && step.commit);
  const places = all.slice(0, lastCommit < 0 ? undefined : lastCommit + 1).map((step) => {
    if ('url' in step) return step.url;
    const target = 'target' in step ? step.target : undefined;
    // To click a choice enters a value.
    return /^(option|radio|checkbox|menuitem\w*)$/.test(target?.role ?? '')
      ? ''
      : { ...target, hints: undefined };
  });
  const used = usesIn(JSON.stringify([start, places])).map(({ name }) => name);
  return Object.keys(params).filter((name) => used.includes(name));
}

/** The same text for a value, however it was written. */
export function plainValue(param: Param, given?: ParamValue): string {
  const text = given === undefined ? '' : (checkValue(param, given).value ?? `${given}`).normalize();
  return param.type === 'number'
    ? text.replace(/(\.\d*[1-9])0+$|\.0+$/, '$1').replace(/^0+(?=\d)/, '')
    : text;
}

/** For each parameter, the value that a digest leaves out. */
export type Usual = Record<string, string>;

export const defaultsOf = ({ params }: Plan): Usual =>
  Object.fromEntries(Object.entries(params).map(([name, param]) => [name, plainValue(param, param.default)]));

export function identifier(plan: Plan, usual = defaultsOf(plan)): (values: Values) => RowIdentity {
  const finding = findingParams(plan);
  const naming = finding.length ? finding : Object.keys(plan.params).slice(0, 1);
  const params = Object.entries(plan.params).sort(([a], [b]) => (a < b ? -1 : 1));
  return (values) => {
    const entries = params.flatMap(([name, param]) => {
      const value = values[name] === undefined ? undefined : plainValue(param, values[name]);
      // So a parameter that a later version adds changes no row.
      return value === undefined || value === usual[name] ? [] : [[name, value] as const];
    });
    return {
      digest: hash(entries),
      subject: hash(entries.filter(([name]) => naming.includes(name))),
      nth: 1,
    };
  };
}

/** Tells each row of a file what else the file has for its record. */
export function relate(rows: RowIdentity[]): void {
  const like = new Map<string, number>();
  const ofRecord = new Map<string, RowIdentity[]>();
  for (const row of rows) {
    const values = `${row.digest} ${row.key?.value}`;
    row.nth = (like.get(values) ?? 0) + 1;
    like.set(values, row.nth);
    const record = row.key?.value ?? row.subject;
    if (!ofRecord.get(record)?.push(row)) ofRecord.set(record, [row]);
  }
  for (const group of ofRecord.values()) {
    if (group.every(({ digest }) => digest === group[0]?.digest)) continue;
    for (const [index, row] of group.entries())
      Object.assign(row, { shared: true, followed: index < group.length - 1 });
  }
}
