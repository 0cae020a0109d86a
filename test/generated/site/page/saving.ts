// From a form to a write, and what the page shows of its outcome.
import { DELAYS, isForm, landingPath, listPath, wordsOf } from '../model.ts';
import { $, go, notify, state } from './screen.ts';
import { read, write } from './transport.ts';

const t = SETTINGS.traits;
const delay = (ms) => new Promise((done) => setTimeout(done, ms));

/** What the page does to the amount on its way out. It listens for `formdata`. */
export function rewrite({ formData }) {
  const amount = formData.get('amount');
  if (amount && t.values === 'number') formData.set('amount', Number(amount));
  if (amount && t.values === 'dropsPoint') formData.set('amount', amount.replace('.', ''));
}

export function valuesOf(form) {
  const data = new FormData(form);
  const values = Object.fromEntries(data);
  if (form.elements.urgent) values.urgent = data.has('urgent');
  if (t.job === 'bulk') values.ids = data.getAll('ids').map(Number);
  if (t.ids && values.priority) values.priority = Number(values.priority);
  if (t.values === 'number' && values.amount) values.amount = Number(values.amount);
  return values;
}

function namesOf(form) {
  const ticked = [...form.querySelectorAll('[name=ids]:checked')];
  if (ticked.length) return ticked.map((box) => box.closest('tr').cells[1].textContent);
  return [form.dataset.name || form.elements.name?.value];
}

function confirmed(form) {
  if (!t.confirm || form.dataset.operation === 'comment') return true;
  const names = namesOf(form);
  if (names.some((name) => SETTINGS.warned.includes(name))) return confirm('ALREADY PAID. Pay again?');
  return confirm(t.confirm === 'named' ? `Send this for ${names.at(-1)}?` : 'Send this payment?');
}

export function tellNews() {
  sessionStorage[SETTINGS.id] = localStorage[`${SETTINGS.id} news`] = 'told';
  $('#news').textContent = 'A new version is out.';
}

function showSuccess(form, id) {
  state.dirty = false;
  if (t.autosave !== 'field') $('dialog')?.remove();
  if (form.dataset.operation === 'create') form.reset();
  if (t.success === 'alert') notify('alert', wordsOf(t).saved);
  else if (t.success === 'toast' || (t.shell === 'app' && t.success !== 'nothing'))
    notify('toast', wordsOf(t).saved);
  if (t.success === 'list') go(listPath(t));
  if (t.success === 'record') go(landingPath(t, form.dataset.operation, id));
}

async function withOthers(id, values) {
  const { result } = await read('list');
  return { all: result.records.map((record) => (record.id === id ? { ...record, ...values } : record)) };
}

export async function save(form) {
  const id = Number(form.dataset.id) || undefined;
  const shownId = Number(form.dataset.record);
  const own = { ...valuesOf(form), ...(t.timer && { go: 'publish' }) };
  const values = t.wholeList ? await withOthers(shownId, own) : own;
  const late = namesOf(form).some((name) => SETTINGS.late.includes(name));
  if (t.optimistic) showSuccess(form, shownId);
  if (late) notify('error', 'Connection failed. Trying again…');
  if (late || t.undo) await delay(DELAYS.undo);
  const { result, error, loud } = await write(form.dataset.operation, id, values);
  if (t.optimistic) return loud && notify('error', error);
  if (!error) return showSuccess(form, result.id ?? shownId);
  notify(loud ? 'error' : t.refusal === 'alert' ? 'alert' : 'plain', error);
}

export function onSubmit(event) {
  const agreed = confirmed(event.target);
  if (agreed && t.notice && !localStorage[`${SETTINGS.id} news`]) {
    tellNews();
    if (t.shell === 'pages') sessionStorage[SETTINGS.id] = 'due';
  }
  if (agreed && isForm(t)) return;
  event.preventDefault();
  if (agreed) void save(event.target);
}

/** Save does not wait for it. */
export async function uploadSigned(input) {
  const [file] = input.files;
  const progress = $('#progress');
  progress.textContent = 'Uploading…';
  try {
    const signed = await fetch('/sign', { method: 'POST', body: JSON.stringify({ filename: file.name }) });
    const { key, url } = await signed.json();
    if (!(await fetch(url, { method: 'PUT', body: file })).ok) throw new Error('refused');
    input.form.elements.upload.value = key;
    progress.textContent = 'Attached';
  } catch {
    progress.textContent = '';
  }
}
