// The rows that a run has clicked in or ticked, and whether a commit names those.
import type { Field } from '../../browser/wire/fields.ts';
import type { Write } from '../../contract/skill-checks.ts';
import type { Step } from '../../contract/skill-steps.ts';
import { usesIn } from '../format/template.ts';
import { keyOf } from './find-fields.ts';
import type { HeldRow } from './script-types.ts';

export type RowRole = 'clicked' | 'ticked';
type IdsOf = (label: string) => string[];

/** A box that saves itself is its row's button. One that a value ticks or clears is a field. */
export function rowRoleOf(step: Step): RowRole | undefined {
  if (step.action !== 'click' && step.action !== 'check') return undefined;
  const { target } = step;
  if (!(target.row ?? target.cells ?? step.all) && !usesIn(JSON.stringify(target)).length) return undefined;
  if (step.action === 'click' || step.commit) return 'clicked';
  return step.checked === true ? 'ticked' : undefined;
}

/** The name that all the items of a list share, such as `ids.#`. */
export const listName = (name: string): string => name.replace(/(?<=^|[.[])\d+(?=[.\]]|$)/g, '#');

export const idsSentAs = (name: string, fields: Field[]): string[] =>
  fields
    .filter((field) => listName(field.name) === name)
    .flatMap(({ value }) => (/^[\da-f,-]+$/i.test(value) ? value.split(',') : value))
    .filter(Boolean);

/** What a field calls its id. A path's segment is called by the one before it. */
export function idNameOf(name: string, fields: Field[]): string {
  const [, place] = /^\/(\d+)$/.exec(name) ?? [];
  const before = place && fields.find((field) => field.name === `/${Number(place) - 1}`);
  return keyOf(before ? before.value : name.replaceAll('#', '0'));
}

/** What the site's JSON pairs with the row. A text that other rows have too is paired with their ids as well. */
export function pairedIds({ keys, texts }: HeldRow, idsOf: IdsOf): string[] {
  const ids = keys.flatMap((key) => idsOf(key));
  return ids.length ? ids : texts.flatMap((text) => idsOf(text));
}

export class WorkedRows {
  private rows: Record<RowRole, HeldRow[]> = { clicked: [], ticked: [] };
  private wereSent = false;

  add(role: RowRole, row: HeldRow): void {
    if (this.wereSent) this.rows = { clicked: [], ticked: [] };
    this.wereSent = false;
    this.rows[role].push(row);
  }

  /** They stay the run's rows until it turns to another. */
  markSent(): void {
    this.wereSent = true;
  }

  /** Why the request is not for these rows. */
  objectionTo(write: Write, fields: Field[], idsOf: IdsOf): string | undefined {
    for (const role of ['clicked', 'ticked'] as const) {
      const name = write[role];
      // The click may have been left out, or lie before `from_step`.
      if (name === undefined || (role === 'clicked' && !this.rows.clicked.length)) continue;
      const [sent, called] = [idsSentAs(name, fields), idNameOf(name, fields)];
      const owned = this.rows[role].map((row) => [
        // A number that every row has, such as their project's, may be another row's id too.
        ...row.ids
          .filter((id) => !(id.isShared && /^\d+$/.test(id.value)) || keyOf(id.name) === called)
          .map(({ value }) => value),
        ...pairedIds(row, idsOf),
      ]);
      const own = new Set(owned.flat());
      const other = sent.find((id) => !own.has(id));
      if (other) return `it names ${JSON.stringify(other)}, which is the id of no row that the run ${role}`;
      const lacksOne =
        role === 'ticked' ? owned.some((ids) => !ids.some((id) => sent.includes(id))) : !sent.length;
      if (lacksOne) return `it lacks the id of a row that the run ${role}`;
    }
    return undefined;
  }
}
