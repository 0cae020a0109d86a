import { randomOf } from '../support/random.ts';
import { isForm } from './site/model.ts';

/** An application with nothing awkward. Explicit traits are laid over it, and shrinking goes towards it. */
export const PLAIN = {
  job: 'create',
  noun: 'order',
  /** `pages` come from the server. An `app` has #/routes, and draws the JSON that it fetches. */
  shell: 'pages',
  transport: 'form',
  refusal: 'status',
  success: 'record',
  /** Where a saved record's values can be loaded anew. */
  shown: 'detail',
  language: 'en',
  /** Besides the name and the reference. */
  fields: [],
  list: 'select',
  /** Options are sent as ids, not as their labels. */
  ids: false,
  /** The answer to a save holds the record. */
  echo: false,
  upload: 'multipart',
  /** After the save, the teacher opens the record. */
  looks: false,

  path: '',
  hop: false,
  padding: false,
  optimistic: false,
  undo: false,
  search: false,
  redraw: '',
  autosave: '',
  enterSends: false,
  values: '',
  current: false,
  confirm: '',
  leftover: '',
  background: '',
  duplicates: false,
  fault: '',
  /** The site refused the example too, and the teacher did not notice. */
  badExample: false,
  /** The list has a column of other records' names. */
  decoy: false,
  /** The teacher ticks Urgent by its `label`, or by a box that is `drawn`. Some records have it on already. */
  box: '',
  /** Yes and no are given as text, as a command line has to. */
  flagAsText: false,
  /** The date is a text field whose mask takes only digits. */
  mask: false,
  /** The reference can be entered only once the terms were scrolled to their end. */
  terms: false,
  /** The form is behind a fold, which the page remembers as it was left. */
  fold: false,
  /** The GET that changes a record has no token against forgery. */
  unguarded: false,

  /** The form is behind a remembered `switch` or `toggle`, whose markup doesn't show how it stands. */
  remembers: '',
  /** The form saves itself by a timer, at its own address. The first time makes its record, and changes that address. */
  timer: false,
  /** A button on the record's page leads to its form, and has other words on every other record. */
  reworded: false,
  /** The page saves the whole list, in which each record has another place. */
  wholeList: false,
  /** The list's address has a number, which is also that of the example's record. */
  numbered: false,
  /** The page tells unrelated news at the first save, and never again. */
  notice: false,
  /** A first save makes the record by its name, and a second one, which may be refused, gives it its values. */
  twoSteps: false,
  /** Each row has two links with the same words, of which the second leads to its form. Two rows have one name. */
  likeRows: false,

  /** The list is in one of two like boxes, and the other has a menu. */
  boxed: false,
  /** The list's data fails too, twice, after a save that has failed. */
  outage: false,

  /** Kinds from rows.ts, in the order in which they are run. */
  rows: ['plain'],
  /** So many of the last rows are run as a batch. */
  batch: 0,
  sessions: 1,
  /** A dry row is run as a batch of its own. */
  dryBatch: false,
};

const creates = ({ job }) => ['create', 'twoCommits', 'attach'].includes(job);
const hasForm = (t) => creates(t) || t.job === 'edit';
const writes = ({ job }) => job !== 'export';
const overHttp = (t) => writes(t) && t.transport !== 'websocket';
const hearsAnswer = (t) => overHttp(t) && t.transport !== 'beacon';
const isRest = (t) => overHttp(t) && !['graphql', 'rpc'].includes(t.transport);
const mayAssume = (t) =>
  writes(t) &&
  !isForm(t) &&
  !['words', 'alert'].includes(t.refusal) &&
  t.success !== 'alert' &&
  !(creates(t) && t.success === 'record');

/**
 * What may be awkward about an application. To add a trait, give it a line here and in PLAIN, and act on it in site/.
 * `fits` says where a real application could have it, `needs` adds a field, and `rows` names the rows that try it.
 */
const QUIRKS = [
  { set: { path: ['tracking', 'validate', 'search', 'preview', 'log'] }, fits: isRest },
  { set: { hop: [true] }, fits: (t) => isRest(t) && hearsAnswer(t) },
  { set: { padding: [true] }, fits: (t) => hasForm(t) && t.transport !== 'beacon' },
  { set: { optimistic: [true] }, fits: (t) => mayAssume(t) && t.shell === 'app' },
  { set: { undo: [true], optimistic: [true] }, fits: (t) => mayAssume(t) && t.shell === 'app', weight: 3 },
  { set: { search: [true] }, fits: (t) => t.job === 'edit', weight: 2 },
  { set: { redraw: ['late', 'refresh'] }, fits: hasForm, needs: 'priority', weight: 2 },
  { set: { redraw: ['setsBack'] }, fits: hasForm, needs: 'priority', rows: ['lastOption'] },
  { set: { autosave: ['draft'] }, fits: hasForm },
  {
    set: { autosave: ['field'], fields: [[]], success: ['toast', 'nothing'] },
    fits: (t) => t.job === 'edit' && !isForm(t) && !t.confirm && !t.fields.length,
    weight: 12,
    last: true,
  },
  { set: { enterSends: [true] }, fits: hasForm, needs: 'notes', rows: ['lines'] },
  {
    set: { values: ['number', 'round', 'dropsPoint'] },
    fits: hasForm,
    needs: 'amount',
    rows: ['decimal'],
    weight: 2,
  },
  { set: { values: ['thousands'] }, fits: hasForm, needs: 'amount', rows: ['thousand'] },
  { set: { values: ['cut', 'cut', 'ellipsis'] }, fits: hasForm, rows: ['long'], weight: 2 },
  { set: { values: ['trim', 'commas'] }, fits: hasForm, rows: ['spaces'] },
  { set: { values: ['upper'] }, fits: hasForm },
  { set: { values: ['markdown'] }, fits: hasForm, needs: 'notes', rows: ['lines'] },
  {
    set: { current: [true], sessions: [2, 3] },
    fits: (t) => ['edit', 'twoCommits', 'act', 'export'].includes(t.job),
    weight: 2,
  },
  { set: { confirm: ['plain', 'named'] }, fits: writes, rows: ['warned'], weight: 2 },
  { set: { leftover: ['drawer', 'guard'] }, fits: (t) => hasForm(t) && t.shell === 'app', weight: 3 },
  { set: { background: ['analytics', 'heartbeat'] }, fits: () => true, weight: 2 },
  { set: { duplicates: [true] }, fits: (t) => creates(t) && !t.looks, rows: ['duplicate'] },
  { set: { fault: ['drop', 'drop', 'errorBefore', 'errorAfter'] }, fits: writes, rows: ['fault'], weight: 4 },
  { set: { fault: ['late'] }, fits: (t) => writes(t) && !isForm(t), rows: ['fault'] },
  { set: { fault: ['expires'] }, fits: (t) => hearsAnswer(t) && t.job !== 'attach', rows: ['fault'] },
  {
    set: { badExample: [true] },
    fits: (t) => t.job === 'edit' && t.shown === 'form' && t.success !== 'alert' && t.refusal !== 'alert',
    weight: 2,
    last: true,
  },
];

/** What a draft may get wrong. They are laid over the other traits, and keep a seed's application otherwise as it is. */
const TRAPS = [
  { set: { decoy: [true] }, fits: (t) => t.job === 'edit' && !t.search, row: 'elsewhere' },
  { set: { box: ['label', 'drawn'] }, fits: (t) => t.fields.includes('urgent') },
  { set: { flagAsText: [true] }, fits: (t) => t.fields.includes('urgent') },
  { set: { mask: [true] }, fits: (t) => t.fields.includes('due'), row: 'shortDate' },
  { set: { terms: [true] }, fits: (t) => hasForm(t) && !t.redraw },
  { set: { list: ['suggests'] }, fits: (t) => t.fields.includes('priority') && !t.redraw },
  { set: {}, fits: (t) => t.ids && t.list === 'select', row: 'hiddenValue' },
  { set: { fold: [true] }, fits: (t) => hasForm(t) && t.leftover !== 'drawer' && !t.terms && !t.badExample },
  {
    set: { unguarded: [true] },
    fits: (t) => t.transport === 'get' && t.success === 'record' && !t.current && !t.hop,
  },
];

const isScripted = (t) => ['fetch', 'xhr', 'blob', 'request', 'formdata'].includes(t.transport);

/** What was chance in an example. They come after the traps, for the same reason. */
const CHANCES = [
  {
    set: { remembers: ['switch', 'toggle'] },
    fits: (t) => hasForm(t) && !t.fold && t.leftover !== 'drawer' && !t.terms && !t.badExample,
  },
  { set: { timer: [true] }, fits: (t) => t.job === 'create' && mayHaveTimer(t) },
  { set: { reworded: [true] }, fits: (t) => t.job === 'edit' && t.shown === 'detail' && !t.leftover },
  { set: { wholeList: [true] }, fits: (t) => t.job === 'edit' && mayHaveWholeList(t) },
  { set: { numbered: [true] }, fits: (t) => t.job !== 'act' },
  { set: { notice: [true] }, fits: writes },
  { set: { twoSteps: [true] }, fits: (t) => t.job === 'create' && mayHaveTwoSteps(t), row: 'refusedLater' },
  { set: { likeRows: [true] }, fits: (t) => t.job === 'edit' && !t.reworded, row: 'namesake' },
];

/** What may mislead a read-back. */
const SURROUNDINGS = [
  { set: { boxed: [true] }, fits: writes },
  { set: { outage: [true] }, fits: (t) => t.shell === 'app' && ['drop', 'errorAfter'].includes(t.fault) },
];

const mayHaveTimer = (t) =>
  (isScripted(t) || t.transport === 'form') &&
  t.refusal !== 'silence' &&
  !(t.autosave || t.path || t.hop || t.current || t.optimistic || t.leftover || t.fault);
const mayHaveWholeList = (t) =>
  t.transport === 'fetch' && t.shell === 'app' && !(t.autosave || t.current || t.path || t.badExample);
const mayHaveTwoSteps = (t) =>
  ['detail', 'form'].includes(t.shown) &&
  t.success === 'record' &&
  !(t.timer || t.fold || t.remembers || t.leftover || t.confirm || t.duplicates || t.current);

/** Lower seeds have no traps, so that a failure there is of the outcome alone. */
const FIRST_SEED_WITH_TRAPS = 126;
/** Those below it have been measured, and stay what they were. */
const FIRST_SEED_WITH_CHANCES = 2000;
const FIRST_SEED_WITH_SURROUNDINGS = 4000;

function withTraps(traits, traps, { chance, pick }) {
  let t = traits;
  for (const { set, fits, row } of traps) {
    if (!fits(t) || !chance(0.5)) continue;
    const values = Object.entries(set).map(([name, choices]) => [name, pick(choices)]);
    const isSpare = (kind) => ['accents', 'markup', 'plain', 'apostrophe', 'prefix'].includes(kind);
    const at = row ? t.rows.findIndex(isSpare) : -1;
    t = { ...t, ...Object.fromEntries(values), rows: at < 0 ? t.rows : t.rows.with(at, row) };
  }
  return t;
}

const weighted = (weights) => Object.entries(weights).flatMap(([item, count]) => Array(count).fill(item));

/** Why no real application has these traits together, if that is so. */
export function contradiction(t) {
  const rules = {
    'a form needs pages': isForm(t) && t.shell === 'app',
    'only a button is sent by GET, and redirected':
      t.transport === 'get' && (t.job !== 'act' || !['record', 'list'].includes(t.success)),
    'a form has no flag': isForm(t) && t.refusal === 'flag',
    'this transport has no status for a refusal':
      ['graphql', 'rpc', 'websocket'].includes(t.transport) && t.refusal === 'status',
    'a beacon hears no answer':
      t.transport === 'beacon' && (t.shell !== 'app' || !mayAssume(t) || t.refusal === 'flag'),
    'there is no such page to go to':
      (t.success === 'record' && ['list', 'nowhere'].includes(t.shown)) ||
      (t.looks && (t.shown === 'nowhere' || !hasForm(t))),
    'a record that was not made has no page': creates(t) && t.refusal === 'silence' && t.success === 'record',
    'the second commit is made on the record':
      t.job === 'twoCommits' && (t.success !== 'record' || t.shown !== 'detail'),
    'this job has no form': !hasForm(t) && (t.shown === 'form' || t.fields.length > 0),
    'the list is where it is done': t.job === 'bulk' && t.success === 'record',
    'an echo would show it': t.echo && (t.refusal === 'silence' || t.shown === 'nowhere' || isForm(t)),
    'the file needs a multipart body':
      t.job === 'attach' && t.upload === 'multipart' && !['multipart', 'formdata'].includes(t.transport),
    "a batch's sessions have no files": t.job === 'attach' && (t.batch > 0 || t.dryBatch),
    'the page cannot assume the answer': t.optimistic && !(mayAssume(t) && t.shell === 'app'),
    'an Undo period assumes the answer': t.undo && !t.optimistic,
    'only an app keeps leftovers': t.leftover && t.shell !== 'app',
    'only a script saves a field': t.autosave === 'field' && (isForm(t) || t.job !== 'edit'),
    'a timer needs a plain form to create with': t.timer && !(t.job === 'create' && mayHaveTimer(t)),
    'only an app saves its whole list': t.wholeList && !(t.job === 'edit' && mayHaveWholeList(t)),
    'the second save is made on the record': t.twoSteps && !(t.job === 'create' && mayHaveTwoSteps(t)),
    "the button is on the record's page": t.reworded && (t.job !== 'edit' || t.shown !== 'detail'),
  };
  return Object.keys(rules).find((rule) => rules[rule]);
}

function drawBase({ pick, chance }) {
  const job = pick(weighted({ create: 8, edit: 7, twoCommits: 2, attach: 2, export: 1, act: 2, bulk: 1 }));
  const scripted =
    'xhr blob request formdata graphql graphql rpc rpc beacon worker sharedWorker websocket'.split(' ');
  const transport = pick([
    ...weighted({ form: 5, multipart: 2, latin1: 1, get: job === 'act' ? 4 : 0, fetch: 3 }),
    ...scripted,
  ]);
  // The job and the transport are kept, so that those with many rules are not drawn less often.
  for (let tries = 0; tries < 500; tries++) {
    const t = {
      ...PLAIN,
      job,
      transport,
      noun: pick(['order', 'shipment', 'invoice', 'ticket']),
      shell: pick(['pages', 'app', 'app']),
      refusal: pick(weighted({ status: 3, error: 1, flag: 3, words: 3, alert: 1, silence: 1 })),
      success: pick(weighted({ record: 4, list: 3, toast: 3, alert: 1, nothing: 1 })),
      shown: pick(weighted({ detail: 5, form: 3, list: 2, nowhere: 1 })),
      language: pick(['en', 'en', 'de', 'pl', 'ja', 'tr']),
      fields: ['priority', 'amount', 'due', 'urgent', 'notes'].filter(() => hasForm({ job }) && chance(0.3)),
      echo: chance(0.3),
      upload: job === 'attach' ? pick(['multipart', 'signed']) : PLAIN.upload,
      looks: chance(0.25),
      sessions: pick([1, 2, 3]),
    };
    if (t.success === 'record') t.looks = false;
    if (!contradiction(t)) return t;
  }
  return drawBase({ pick, chance });
}

function drawRows(t, needed, { shuffled, chance, pick }) {
  const has = (field) => t.fields.includes(field);
  const usual = [
    ...shuffled(
      [
        'accents',
        'apostrophe',
        'prefix',
        'long',
        has('amount') && 'decimal',
        has('urgent') && 'unticked',
        has('notes') && 'lines',
        has('priority') && chance(0.5) && pick(['noOption', 'dryNoOption']),
        creates(t) && 'duplicate',
        t.job === 'twoCommits' && 'refusedLater',
        t.job === 'attach' && t.upload === 'signed' && 'largeFile',
      ].filter(Boolean),
    ),
    ...['markup', 'plain', 'spaces', 'thousand'],
  ];
  const kinds = [...new Set(['dry', ...(writes(t) ? ['refused'] : []), ...needed, ...usual])];
  const rows = shuffled(kinds.slice(0, 8));
  // A batch is dry as a whole or not at all, and only a batch signs in again.
  const late = t.fault === 'expires' ? ['fault'] : [];
  const dry = rows.filter((kind) => kind.startsWith('dry'));
  const rest = rows.filter((kind) => ![...dry, ...late].includes(kind));
  return [...rest.slice(0, 1), ...dry, ...rest.slice(1), ...late];
}

export function traitsOf(seed) {
  const random = randomOf(seed);
  let t = drawBase(random);
  const needed = [];
  const taken = new Set();
  for (let left = random.pick([0, 1, 1, 2, 2, 2, 3, 3]); left > 0; left--) {
    const open = QUIRKS.filter(({ set, fits }) => fits(t) && !taken.has(Object.keys(set)[0]));
    if (!open.length) break;
    const quirk = random.pick(open.flatMap((quirk) => Array(quirk.weight ?? 1).fill(quirk)));
    const values = Object.entries(quirk.set).map(([name, choices]) => [name, random.pick(choices)]);
    t = { ...t, ...Object.fromEntries(values) };
    if (quirk.needs) t.fields = [...new Set([...t.fields, quirk.needs])];
    taken.add(values[0][0]);
    needed.push(...(quirk.rows ?? []));
    if (quirk.last) break;
  }
  if (t.fields.includes('priority'))
    t = { ...t, list: random.pick(['select', 'select', 'radios', 'custom']), ids: random.chance(0.5) };
  const batches = t.job === 'attach' ? {} : { batch: random.pick([3, 4, 5]), dryBatch: random.chance(0.25) };
  t = { ...t, rows: drawRows(t, needed, random), ...batches };
  if (seed >= FIRST_SEED_WITH_TRAPS) t = withTraps(t, TRAPS, random);
  if (seed >= FIRST_SEED_WITH_CHANCES) t = withTraps(t, CHANCES, random);
  return seed < FIRST_SEED_WITH_SURROUNDINGS ? t : withTraps(t, SURROUNDINGS, random);
}

/** The traits that differ from the plain application's. */
export const unusual = (traits) =>
  Object.fromEntries(
    Object.entries(traits).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(PLAIN[name])),
  );
