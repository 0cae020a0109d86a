// What the server and the page's script both know.

export const isForm = ({ transport }) => ['form', 'multipart', 'latin1', 'get'].includes(transport);

/** The request that ends the job's first part. */
export const mainOperation = ({ job }) => ({ edit: 'update', act: 'close', bulk: 'close' })[job] ?? 'create';

/** Every delay of the site and its pages, in ms. */
export const DELAYS = { debounce: 300, undo: 400, slow: 300 };

export const LABELS = {
  name: 'Name',
  priority: 'Priority',
  reference: 'Reference',
  amount: 'Amount',
  due: 'Due date',
  urgent: 'Urgent',
  notes: 'Notes',
  file: 'Attachment',
};

/** No record has this name, but one has it as its contact. */
export const DECOY = 'Ivy Nursery';

export const PRIORITIES = ['Normal', 'Low', 'High', 'Very high', 'Immediate'];
export const optionValue = (t, label) => (t.ids ? String(PRIORITIES.indexOf(label) + 11) : label);

/** The form's fields, in their order. */
export function fieldsOf(t) {
  if (['act', 'bulk', 'export'].includes(t.job)) return [];
  const always = { name: t.job !== 'edit', reference: true, file: t.job === 'attach' };
  return Object.keys(LABELS).filter((field) => always[field] ?? t.fields.includes(field));
}

export const closeLabel = ({ noun }) =>
  ({ order: 'Accept', shipment: 'Skip', invoice: 'Dismiss', ticket: 'Close' })[noun];

const WORDS = {
  en: { saved: 'Saved.', refused: 'Code in use' },
  de: { saved: 'Gespeichert.', refused: 'Dieser Code ist schon vergeben' },
  pl: { saved: 'Zapisano.', refused: 'Ten kod jest już zajęty' },
  ja: { saved: '保存しました。', refused: 'このコードは既に使われています' },
  tr: { saved: 'Kaydedildi.', refused: 'Bu kod zaten kullanılıyor' },
};
export const wordsOf = ({ language, refusal }) =>
  language === 'en' && refusal === 'alert' ? { ...WORDS.en, refused: 'Nothing was saved.' } : WORDS[language];

/** The first record that a plan adds after its neighbours. */
export const EXAMPLE_ID = 4104;

export const listPath = ({ noun }) => `/${noun}s`;
/** Where the job begins. */
export const startPath = (t) => (t.numbered ? `/views/${EXAMPLE_ID}` : listPath(t));
export const recordPath = (t, id) => `${listPath(t)}/${id}${t.shown === 'form' ? '/edit' : ''}`;
export const landingPath = (t, operation, id) =>
  t.twoSteps && operation === 'create' ? `${listPath(t)}/${id}/edit` : recordPath(t, id);
export const addressOf = (t, path) => (t.shell === 'app' ? `/#${path}` : path);

/** Where an operation is sent, unless the transport has one path for all. */
export function operationPath(t, operation, id = undefined) {
  const word = operation === mainOperation(t) ? t.path || (operation === 'close' ? 'close' : '') : operation;
  return [`${isForm(t) ? '' : '/api'}${listPath(t)}`, id, word].filter(Boolean).join('/');
}

/** The view that a path shows, and the read that it needs. */
export function routeOf(t, path) {
  if (path === startPath(t)) return { view: 'list', read: 'list' };
  const [, noun, id, edit] = path.split('/');
  if (`/${noun}` !== listPath(t)) return undefined;
  if (!id) return { view: 'list', read: 'list' };
  if (id === 'new') return { view: 'form' };
  return { view: edit ? 'form' : 'record', read: 'get', id: Number(id) };
}
