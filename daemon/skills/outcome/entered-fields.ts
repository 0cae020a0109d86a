import type { Plan } from '../../contract/skill-steps.ts';
import { compareText, fold } from '../../page/same-text.ts';
import type { Frame } from '../../page/tabs/frame.ts';
import { flatten } from '../format/step-tree.ts';
import { usesIn } from '../format/template.ts';
import { Stop } from '../replay/stop.ts';
import { askPage, type Held } from './outcome-script.ts';
import type { FieldState } from './script-types.ts';

export interface Entered {
  frame: Frame;
  ref: string;
  /** The field, for a sentence. */
  name: string;
  text?: string;
  chosen?: string[];
  checked?: boolean;
  /** The field may change letter case and punctuation. */
  reformats?: boolean;
  isRadio?: boolean;
  /** What the field showed before. */
  was?: string;
  /** Finds the field that the page has drawn in its place, and enters the value again. */
  again?: { find(): Promise<Held | undefined>; enter(field: Held): Promise<void> };
}

/** What followed the entry: a `click` may have picked a suggestion, and `keys` may have edited the text. */
type Followed = 'click' | 'keys';

const quote = (text: string) => JSON.stringify(text);

/** A mask may add to a text, and an amount may be written in any way. To replace a character makes another name. */
export function isFaithful(entered: string, held: string, reformats = false): boolean {
  const match = compareText(entered, held);
  if (match !== 'reformatted' || reformats || !/\p{L}/u.test(entered)) return match !== 'different';
  let rest = held;
  return [...entered.trim()].every((character) => {
    const at = rest.indexOf(character);
    if (at >= 0) rest = rest.slice(at + character.length);
    // A blank may be dropped, but not turned into something else.
    return at >= 0 || (/\s/.test(character) && held.replace(/\s/g, '') === entered.replace(/\s/g, ''));
  });
}

/** A text that a step finds an element by may have been typed only to search for it. */
export function mayBeSearch({ steps }: Plan, template: string): boolean {
  const finding = usesIn(JSON.stringify(flatten(steps).map((step) => 'target' in step && step.target)));
  return usesIn(template).some(({ name }) => finding.some((use) => use.name === name));
}

/** The fields that a run has entered since its last commit. */
export class EnteredFields {
  /** The templates that the run has entered, those of them that were not in their fields already, and those that it passed over. */
  readonly templates = new Set<string>();
  readonly changed = new Set<string>();
  readonly skipped = new Set<string>();
  /** Those whose fields were seen to hold something else. */
  readonly differed = new Set<string>();
  /** For each template that was filled in, the text that it replaced. */
  readonly replaced = new Map<string, string>();
  /** The boxes of groups that were set, each with its step's template. */
  readonly members: { template: string; name: string; value: string }[] = [];
  private entries: (Entered & { followed?: Followed })[] = [];
  private typed: string[] = [];

  /** What has been typed, and waits to be sent. */
  get texts(): string[] {
    return this.typed;
  }

  willEnter(template: string, text?: string): void {
    this.templates.add(template);
    this.changed.add(template);
    if (text) this.typed.push(text);
  }

  get any(): boolean {
    return this.entries.length > 0;
  }

  add(entry: Entered): void {
    this.entries = [
      ...this.entries
        .filter(({ frame, ref }) => frame !== entry.frame || ref !== entry.ref)
        .filter(({ isRadio }) => !(isRadio && entry.isRadio)),
      entry,
    ];
  }

  /** Input that may rightly have changed the field that was entered last. */
  follow(kind: Followed): void {
    const last = this.entries.at(-1);
    if (last && last.followed !== 'keys') last.followed = kind;
    // A like field may now be another form's.
    for (const entry of this.entries) entry.again = undefined;
  }

  clear(): void {
    this.entries = [];
    this.typed = [];
    this.members.length = 0;
  }

  /** Reads each back, and throws unless it holds its value and the page accepts that. One that a redraw has wiped is entered again, once. */
  async check({ leave }: { leave: boolean }): Promise<void> {
    for (const frame of new Set(this.entries.map(({ frame }) => frame))) {
      const entries = this.entries.filter((entry) => entry.frame === frame);
      const refs = entries.map(({ ref }) => ref);
      const states = (await askPage(frame, 'fieldStates', refs, leave)) ?? [];
      for (const [index, entry] of entries.entries()) {
        let state = states[index] ?? {};
        const { again } = entry;
        const redrawn = state.gone && (await again?.find());
        if (redrawn) {
          Object.assign(entry, redrawn);
          [state = {}] = (await askPage(redrawn.frame, 'fieldStates', [redrawn.ref], false)) ?? [];
        }
        const problem = problemOf(entry, state);
        if (!problem) continue;
        if (!again || (state.text && state.text !== entry.was && !state.chosen))
          throw new Stop('value_changed', `The form was not sent, since ${entry.name} ${problem}`);
        entry.again = undefined;
        await again.enter(entry);
        return this.check({ leave });
      }
    }
  }
}

function problemOf(
  entry: Entered & { followed?: Followed },
  { text, chosen, checked, problem }: FieldState,
): string | undefined {
  const { followed } = entry;
  if (
    entry.text !== undefined &&
    text !== undefined &&
    followed !== 'keys' &&
    !isFaithful(entry.text, text, entry.reformats)
  ) {
    // A pick completes the text, or turns it into a tag and empties the field.
    const wasPicked =
      followed &&
      (text === '' ||
        (/\p{L}/u.test(entry.text) &&
          fold(text).includes(fold(entry.text)) &&
          fold(text) !== fold(entry.text)));
    if (!wasPicked) return `holds ${quote(text)} where ${quote(entry.text)} was entered.`;
  }
  const lost = chosen && entry.chosen?.find((label) => !chosen.includes(label));
  if (lost && !followed) return `shows ${quote(chosen.join(', '))} where ${quote(lost)} was chosen.`;
  if (entry.checked !== undefined && checked !== undefined && checked !== entry.checked && !followed)
    return `is no longer ${entry.checked ? 'checked' : 'unchecked'}.`;
  return problem && text !== '' ? `is refused by the page: ${quote(problem)}` : undefined;
}
