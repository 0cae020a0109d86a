// Finds an example's values on a page, and on those that it links to.
import { requestsIn } from '../../browser/wire/entries.ts';
import { type Field, leavesOf } from '../../browser/wire/fields.ts';
import type { Expected, Look } from '../../contract/skill-checks.ts';
import { usesIn } from '../format/template.ts';
import { type Binding, type ExampleValue, findFields } from '../outcome/find-fields.ts';
import type { Loaded } from '../outcome/fresh-load.ts';
import { idsInAnswers } from '../outcome/option-ids.ts';
import { jsonRecords, rowLinks, viewLink } from '../outcome/records.ts';
import { carries, holdsAs, isTelling } from '../outcome/same-value.ts';
import { type ShownRecord, VIEWS } from '../outcome/script-types.ts';
import type { ExamplePages } from './example-pages.ts';

const FEWEST_ROWS = 2;
const MOST_AROUND = 40;
const PLAIN_FLAG = /^(|0|1|true|false|on|off|yes|no)$/i;

export type Value = ExampleValue & { template: string; id?: string };
export type Place = Pick<Look, 'url' | 'from' | 'row' | 'via'>;

export interface Candidate {
  look: Look;
  /** The entered values that it has. */
  has: Value[];
}

const isTyped = (values: ExampleValue[]) => values.some(({ kind }) => kind === 'text');

/** Many records may have one date or amount. */
const rankOf = ({ kind, text }: Value) => (kind === 'pick' ? 2 : Number(/\p{L}/u.test(text)));

const depthOf = (at = '') => at.split('*').length;

/** Every record of a page may have what picked this one, or an option's label. */
function tellingAmong(values: Value[]): Value[] {
  const telling = values.filter(({ text }) => isTelling(text));
  return isTyped(telling) ? telling.filter(({ kind }) => kind === 'text') : telling;
}

/** Where the record is a table's row, the page's boxes and lists are the table's filters, and may agree with it by chance. */
function withoutListControls(bindings: Binding[], { records }: Loaded): Binding[] {
  const isControl = ({ field }: Binding) => field.startsWith('field ');
  const texts = bindings.filter(({ value }) => /^(pick|text)$/.test(value.kind));
  const isForm = texts.some((each) => each.value.kind === 'text' && isControl(each));
  const isOwnRow = ({ list, fields }: ShownRecord) =>
    list?.startsWith('tr,') && fields.length > 2 && texts.every(({ held }) => carries(fields, held));
  return texts.length && !isForm && records.some(isOwnRow)
    ? bindings.filter((each) => !isControl(each))
    : bindings;
}

/** A site may rename a file, so none is searched for further. */
export const hasAll = (found: Candidate[], values: Value[]): boolean =>
  values.every((value) => /^(pick|file)$/.test(value.kind) || found.some(({ has }) => has.includes(value)));

export class RecordSearch {
  constructor(private readonly pages: ExamplePages) {}

  async search(url: string, place: Place, values: Value[]): Promise<Candidate[]> {
    const page = await this.pages.load(url, ({ records }) => {
      const rows = records.filter(({ isRow, fields }) => isRow && fields.length > 1);
      const holdsOne = ({ fields }: ShownRecord) =>
        tellingAmong(values).some(({ text }) => carries(fields, text));
      return rows.length > FEWEST_ROWS && !rows.some(holdsOne);
    });
    if (!page || page.asksForSignIn) return [];
    const found = [this.bestIn(page, place, values) ?? []].flat();
    const isDone = () => found.some((each) => hasAll([each], values));
    // A page that is the same in every run leads to the same page, which must not be one record's.
    const isFixed = place.url !== undefined && !place.row && !usesIn(place.url).length;
    for (const via of place.via ? [] : VIEWS) {
      const link = !(found.length > 1 ? hasAll(found, values) : isDone()) && viewLink(page, via);
      if (link && (!isFixed || this.pages.addressOf(link)))
        found.push(...(await this.search(link, { ...place, via }, values)));
    }
    const keys = values
      .filter(({ kind, text }) => (kind === 'pick' || kind === 'text') && isTelling(text))
      .toSorted((a, b) => rankOf(b) - rankOf(a));
    const key =
      place.row || place.via || isDone() ? undefined : keys.find(({ text }) => rowLinks(page, text).length);
    const link = key && rowLinks(page, key.text).at(-1);
    if (key && link)
      for (const { look, has } of await this.search(link, { ...place, row: key.template }, values))
        found.push({ look: { ...look, adds: key.kind !== 'pick' || look.adds }, has });
    return found;
  }

  /** JSON is preferred to markup, and a record to the list that holds it. */
  private bestIn(page: Loaded, place: Place, values: Value[]): Candidate | undefined {
    const ids = new Map(
      values
        .filter(({ kind }) => /^(pick|choice)$/.test(kind))
        .map(({ text, id }) => [text, [id ?? [], idsInAnswers(text, page.entries)].flat()]),
    );
    const idsOf = (label: string) => ids.get(label) ?? [];
    const telling = tellingAmong(values);
    const mayHold = (fields: Field[]) => !telling.length || telling.some(({ text }) => carries(fields, text));
    const answers = requestsIn(page.entries)
      .filter(({ status = 0, method }) => status < 400 && /^(GET|POST|WS)$/.test(method))
      .flatMap((request) => [...jsonRecords(request)].reverse());
    const records = [
      ...answers.map(({ request, at, json }) => ({
        in: this.pages.kindOf(request, page.url),
        at: at || undefined,
        fields: leavesOf(json).filter(({ name }) => !/(^|\.)[1-9]\d*\./.test(name)),
        isList: at.includes('*'),
      })),
      ...page.records
        .toReversed()
        .map(({ isRow, fields }) => ({ in: isRow ? 'row' : 'page', at: undefined, fields, isList: isRow })),
    ];
    let best: Candidate | undefined;
    for (const { fields, isList, ...source } of records.filter(
      ({ fields }) => fields.length < 5000 && mayHold(fields),
    )) {
      const isShown = source.in === 'page' || source.in === 'row';
      // A name that several values have, as in a history or a menu, is no field of the record's own.
      const counts = new Map<string, number>();
      for (const { name } of fields) counts.set(name, (counts.get(name) ?? 0) + 1);
      const own = fields.filter(
        ({ name }) => counts.get(name) === 1 && !(isList === false && /^\d+\./.test(name)),
      );
      const all = findFields(values, own, isShown ? () => [] : idsOf, isShown);
      const bindings = (source.in === 'page' ? withoutListControls(all, page) : all).flatMap((binding) =>
        this.expectedFor(binding, values),
      );
      const entered = bindings.filter(({ value }) => value.kind !== 'pick');
      const key =
        bindings.find(({ value }) => value.kind === 'pick') ??
        entered.find(({ value }) => value.kind === 'text' && isTelling(value.text));
      // A page may name an option for other reasons. It shows the record only if it has some of what was typed.
      if (isTyped(values) && !isTyped(entered.map(({ value }) => value))) continue;
      // A list of what can be chosen has the choice too.
      if (!key && entered.every(({ field }) => /\.\d+$/.test(field))) continue;
      // Records that lie in a list within a list may be a log of earlier states.
      const isPlainer =
        source.at !== undefined && source.in !== best?.look.in && depthOf(source.at) < depthOf(best?.look.at);
      const isNamed = key?.value.kind === 'pick' && best?.look.adds === true && source.in === best.look.in;
      const isBetter = entered.length + Number(isPlainer || isNamed) > (best?.has.length ?? 0);
      if (!entered.length || (isList && !key) || !isBetter) continue;
      // What picked the record may be its owner's name, which others of the list have too.
      const hasKey = (other: (typeof records)[number]) =>
        other.in === source.in &&
        other.at === source.at &&
        other.fields.some(({ name, value }) => name === key?.field && value === key.held) &&
        (other.fields === fields ||
          !entered.every((each) => other.fields.some(({ value }) => value === each.held)));
      const ordered = [...new Set([key ?? [], bindings].flat())];
      const look = {
        ...place,
        ...source,
        fields: Object.fromEntries(ordered.map(({ field, expected }) => [field, expected])),
        adds: (isList && (key?.value.kind !== 'pick' || records.filter(hasKey).length > 1)) || undefined,
      };
      best = { look, has: entered.map(({ value }) => value as Value) };
    }
    return best;
  }

  private expectedFor(binding: Binding, values: Value[]): (Binding & { expected: Expected })[] {
    const { as, held, text } = binding;
    const { template: value } = binding.value as Value;
    // Any other word for no would be read as yes.
    if (as === 'flag' && !(PLAIN_FLAG.test(held) && holdsAs(as, text, held))) return [];
    if (as !== 'part') return [{ ...binding, expected: as ? { value, as } : value }];
    // An old value may hold the new one, so what stands round it must be known.
    const at = held.indexOf(text);
    const [before, after] = [held.slice(0, at), held.slice(at + text.length)].map(
      (part) => part.replace(/\d+/g, '*') || undefined,
    );
    const around = `${before ?? ''} ${after ?? ''}`;
    const isFixed =
      at >= 0 &&
      around.length <= MOST_AROUND &&
      !around.includes('{{') &&
      !values.some((other) => isTelling(other.text) && around.includes(other.text));
    return isFixed ? [{ ...binding, expected: { value, before, after } }] : [];
  }
}
