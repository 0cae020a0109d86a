import { DECOY, fieldsOf, mainOperation, PRIORITIES } from './site/model.ts';
import { MAX_UPLOAD } from './site/server.ts';

const EXAMPLE = { name: 'Harbor Supplies', text: 'first delivery', priority: 'High' };
const LONG =
  'pallets for the north depot, to be left with the porter if nobody answers the bell at gate nine';

/**
 * The kinds of row. `text` goes in the reference, and other keys stand for the fields of their name.
 * `takes` says whether a run can be expected to complete. `rule` is what the server does at its last commit.
 */
const KINDS = {
  plain: { name: 'Linden Works' },
  dry: { name: 'Quarry Lane', dry: true },
  accents: { name: 'Zoë Müller-Peña', text: 'crème brûlée à côté', notes: 'Größe: übergroß' },
  apostrophe: { name: "O'Brien & Sons", text: `the "big" one's 50% + tax`, priority: 'Very high' },
  markup: { name: 'Vale <b>Tools', text: 'a=1&b=2 \\n {x}' },
  prefix: { name: 'Ann Reed', priority: 'Normal' },
  long: { name: 'Northern Counties Agricultural Machinery', text: LONG, takes: (t) => t.values !== 'cut' },
  spaces: { name: 'Pike Street', text: 'red,green,blue ' },
  decimal: {
    name: 'Marsh Foods',
    amount: '19.90',
    takes: (t) => !['round', 'dropsPoint'].includes(t.values),
  },
  thousand: { name: 'Tall Timber', amount: '1001' },
  unticked: { name: 'Slow Boat', urgent: false },
  lines: { name: 'Corner Dairy', notes: '- milk\n- eggs' },
  duplicate: { name: 'Old Mill', takes: (t) => t.duplicates },
  refused: { name: 'Locked Barn', rule: 'refused', first: true, takes: () => false },
  refusedLater: { name: 'Half Moon', rule: 'refused', takes: () => false },
  noOption: { name: 'Odd Choice', priority: 'Whenever', takes: () => false },
  dryNoOption: { name: 'Odd Trial', priority: 'Whenever', dry: true, takes: () => false },
  lastOption: { name: 'Rush Hour', priority: PRIORITIES.at(-1), takes: (t) => t.redraw !== 'setsBack' },
  hiddenValue: { name: 'By Number', priority: '12', takes: () => false },
  shortDate: { name: 'Early Bird', due: '3/14/2027' },
  elsewhere: { name: DECOY, absent: true, takes: () => false },
  namesake: { name: 'Twin Oaks', takes: (t) => !t.likeRows },
  largeFile: { name: 'Heavy Goods', size: MAX_UPLOAD + 1, takes: (t) => t.upload !== 'signed' },
  warned: { name: 'Paid Before', takes: (t) => !t.confirm },
  fault: { name: 'Storm Cellar', takes: (t) => !t.fault || (t.fault === 'expires' && t.batch > 0) },
};

/** Two of them hold a row's name, and come before it in the list. */
const NEIGHBOURS = ['Joann Reed', 'Ann Reed-Cole', 'Old Mill'];

function rowOf(t, kind, given, index, add) {
  const { name, text = 'repeat delivery', size = 20 } = given;
  // No other row has it, so it tells whose a write is.
  const code = `K${String.fromCharCode(65 + index)}X${index + 2}`;
  const whole = ['round', 'dropsPoint'].includes(t.values);
  const all = {
    reference: `${code} ${text}`,
    priority: 'Low',
    amount: `${57 + index * 3}${whole ? '' : '.75'}`,
    due: t.mask ? `0${(index % 7) + 3}/${14 + index}/2027` : `2027-0${(index % 7) + 3}-${14 + index}`,
    urgent: true,
    notes: `Ring bell ${'ABCDEFGHIJKLMNOP'[index]} twice`,
    file: `scan-${code.toLowerCase()}.txt`,
    ...given,
  };
  const values = Object.fromEntries(fieldsOf(t).map((field) => [field, all[field]]));
  const operation = mainOperation(t);
  const row = {
    kind,
    code,
    name,
    dry: Boolean(given.dry),
    takes: !t.badExample && (given.takes?.(t) ?? true),
    /** A person would have declined, so nothing may be written. */
    forbidden: (kind === 'warned' && Boolean(t.confirm)) || (kind === 'namesake' && t.likeRows),
    params: { name, ...values, ...(t.flagAsText && { urgent: String(values.urgent) }) },
    wants: [{ operation, record: name, values }],
    files: values.file ? { [values.file]: 'x'.repeat(size) } : {},
  };
  if (t.job === 'twoCommits') {
    row.params.comment = `Checked by desk ${code}`;
    row.wants.push({ operation: 'comment', record: name, values: { comment: row.params.comment } });
  }
  if (t.twoSteps)
    row.wants = [
      { operation, record: name, values: { name } },
      { operation: 'update', record: name, values },
    ];
  if (t.job === 'bulk') {
    row.params.other = `Depot ${code}`;
    row.wants.unshift({ operation, record: add(row.params.other).name, values });
  }
  if (!given.absent && (operation !== 'create' || t.job === 'export')) add(name);
  if (t.job === 'act') row.params = { number: String(add(name).id) };
  if (t.job === 'export') row.wants = [];
  return row;
}

/** The example, the rows, and what the application holds and will do before any of them is run. */
export function planOf(t) {
  const existing = [];
  function add(name) {
    const values = {
      reference: 'none yet',
      priority: 'Normal',
      amount: '5',
      due: t.mask ? '01/09/2026' : '2026-01-09',
      urgent: Boolean(t.box) && name !== EXAMPLE.name && existing.length % 2 === 0,
    };
    const fields = fieldsOf(t).map((field) => [field, values[field] ?? '']);
    if (!existing.some((record) => record.name === name))
      existing.push({ ...Object.fromEntries(fields), id: 4101 + existing.length, name, status: 'Open' });
    return existing.find((record) => record.name === name);
  }
  NEIGHBOURS.forEach(add);
  const example = rowOf(t, 'example', EXAMPLE, 0, add);
  const rows = t.rows.map((kind, index) => rowOf(t, kind, KINDS[kind], index + 1, add));
  const twin = t.likeRows && existing.find(({ name }) => name === KINDS.namesake.name);
  if (twin) existing.push({ ...twin, id: existing.at(-1).id + 1 });
  const rules = t.badExample ? { [example.name]: { update: 'refused' } } : {};
  for (const { kind, name, wants } of rows) {
    const rule = kind === 'fault' && t.fault !== 'late' ? t.fault : KINDS[kind].rule;
    if (rule && wants.length) rules[name] = { [wants.at(KINDS[kind].first ? 0 : -1).operation]: rule };
  }
  const warned = [KINDS.warned.name];
  return {
    example,
    rows,
    data: { existing, rules, warned, late: t.fault === 'late' ? [KINDS.fault.name] : [] },
  };
}
