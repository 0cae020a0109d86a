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
export const check = (label) => ['check', { label }];
export const press = (key) => ['press', { key }];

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
