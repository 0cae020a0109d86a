export const ISO_DATE = 'YYYY-MM-DD';
const PART = /YYYY|MM?|DD?/g;

/** The date as YYYY-MM-DD, if `text` is a real date in this format. */
export function readDate(text: string, format: string): string | undefined {
  const pattern = format
    .replaceAll('.', '\\.')
    .replace(PART, (part) => (part === 'YYYY' ? '(?<Y>\\d{4})' : `(?<${part[0]}>\\d{1,2})`));
  const { Y, M, D } = new RegExp(`^${pattern}$`).exec(text.trim())?.groups ?? {};
  if (!Y || !M || !D) return undefined;
  const iso = `${Y}-${M.padStart(2, '0')}-${D.padStart(2, '0')}`;
  return new Date(iso).toJSON()?.startsWith(iso) ? iso : undefined;
}

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);

/** The same for one such as "Jan 2, 2027" or "2 January 2027". */
export function readSpeltDate(text: string): string | undefined {
  const [, before, name = '', after, year] =
    /^(?:[a-z]+, )?(?:(\d\d?)[ .-]+)?([a-z]{3,})\.?[ -](?:(\d\d?),? )?(\d{4})$/.exec(text.toLowerCase()) ??
    [];
  const month = MONTHS.findIndex((each) => each.startsWith(name)) + 1;
  return readDate(`${year}-${month}-${before ?? after}`, ISO_DATE);
}

export function writeDate(iso: string, format: string): string {
  const [YYYY = '', MM = '', DD = ''] = iso.split('-');
  const parts: Record<string, string> = { YYYY, MM, DD, M: String(Number(MM)), D: String(Number(DD)) };
  return format.replace(PART, (part) => parts[part] ?? part);
}

/** The formats in which `text` is the date `iso`. There are two when its day and month are equal. */
export function formatsOf(text: string, iso: string): string[] {
  const separator = /\D/.exec(text)?.[0] ?? '';
  if (!/^[-/. ]$/.test(separator)) return [];
  const [month, day] = /(^|\D)\d(\D|$)/.test(text) ? ['M', 'D'] : ['MM', 'DD'];
  const orders = [
    ['YYYY', month, day],
    [month, day, 'YYYY'],
    [day, month, 'YYYY'],
  ];
  return orders.map((order) => order.join(separator)).filter((format) => readDate(text, format) === iso);
}

/** The time as HH:MM, if `text` is one such as 21:37 or 9:37 PM. */
export function readTime(text: string): string | undefined {
  const [, hours, minutes, half] = /^(\d\d?):([0-5]\d) ?(?:([ap])\.?m\.?)?$/i.exec(text.trim()) ?? [];
  if (!hours || Number(hours) > (half ? 12 : 23)) return undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  return `${String(hour).padStart(2, '0')}:${minutes}`;
}
