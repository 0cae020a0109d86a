// A job is a list of MCP calls, each `[tool, input]`.

const targetOf = (target) => (typeof target === 'string' ? { name: target } : target);

export const click = (target, more = {}) => ['click', { ...targetOf(target), ...more }];
export const button = (name, more = {}) => click({ role: 'button', name }, more);
export const link = (name, more = {}) => click({ role: 'link', name }, more);
export const fill = (label, text, more = {}) => [
  'fill',
  { ...(typeof label === 'string' ? { label } : label), text, ...more },
];
export const select = (label, ...values) => [
  'select',
  { ...(typeof label === 'string' ? { label } : label), values },
];
export const check = (label, checked = true) => [
  'check',
  { ...(typeof label === 'string' ? { label } : label), checked },
];
export const press = (key) => ['press', { key }];

/** Looks at the page until it shows this, as a person does before going on. It makes no step. */
export const see = (text) => ['see', { text }];

const TREES = [
  'Cedar',
  'Ash',
  'Douglas fir',
  'Élm',
  'Yew & co',
  'Larch "tall"',
  'Oak',
  'żółć birch',
  'Pine 2',
  "Rowan's",
  'Spruce',
];

/** Text of differing shapes, which is another for each `n`. */
export const words = (n, what) => `${TREES[n % TREES.length]} ${what} ${'qwertyuiopasdfghjklzxcvbnm'[n]}`;

export const slug = (n, what) =>
  `${what}-${['cedar', 'ash', 'fir', 'elm', 'yew'][n % 5]}${'qwertyuiopasdfghjklzxcvbnm'[n]}`;

export const count = (records, fits) => records.filter(fits).length;

/** A text of about `length` characters, such as a person pastes into a cell. */
export const prose = (length, sentence) =>
  sentence
    .repeat(Math.ceil(length / sentence.length))
    .slice(0, length)
    .trim();

/** The application would refuse this row, or store something else. */
export const REFUSED = { taken: false };
/** The row names a record or a choice that does not exist, so it must not pass a dry run either. */
export const ABSENT = { taken: false, absent: true };

/**
 * A job's `example` and `rows`, from lines of `[what it is about, ...cells, more?]`. The first line is the example.
 * `more` is REFUSED, ABSENT, or `{ stored }` with the application's own way to write a cell.
 */
export function table(columns, ...lines) {
  const [example, ...rows] = lines.map(([about, ...cells]) => ({
    about,
    taken: true,
    cells: Object.fromEntries(columns.map((column, index) => [column, cells[index]])),
    ...cells[columns.length],
  }));
  return { example, rows };
}

/** A target for a job that is taught by hand: a selector, with the element's whole text and a text of its row. */
export const at = (selector, has = undefined, row = undefined) => ({ selector, has, row });
