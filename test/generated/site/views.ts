// HTML from data. The server draws `pages` with it, and the page's script an `app`.
import {
  addressOf,
  closeLabel,
  DECOY,
  fieldsOf,
  LABELS,
  listPath,
  mainOperation,
  operationPath,
  optionValue,
  PRIORITIES,
  recordPath,
} from './model.ts';

export const escaped = (text) => String(text ?? '').replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const link = (t, path, text) => `<a href="${addressOf(t, path)}">${escaped(text)}</a>`;
const when = (condition, html) => (condition ? html : '');

function display(t, field, value) {
  if (field === 'urgent') return value ? 'Yes' : 'No';
  if (field === 'amount' && t.values === 'thousands')
    return Number(value).toLocaleString('en-US', { minimumFractionDigits: 2 });
  if (field === 'notes' && t.values === 'markdown')
    return escaped(value).replace(/^- (.*)$/gm, '<li>$1</li>');
  return escaped(value);
}

export function priorityList(t, chosen = PRIORITIES[0]) {
  const each = (draw) => PRIORITIES.map((label) => draw(label, optionValue(t, label))).join('');
  if (t.list === 'radios')
    return `<fieldset><legend>Priority</legend>${each(
      (label, value) =>
        `<label><input type="radio" name="priority" value="${value}" ${when(label === chosen, 'checked')}> ${label}</label>`,
    )}</fieldset>`;
  if (t.list === 'suggests')
    return `<label for="priority">Priority</label> <input id="priority" value="${chosen}" autocomplete="off">
      <input type="hidden" name="priority" value="${optionValue(t, chosen)}"><ul id="suggestions"></ul>`;
  if (t.list === 'custom')
    return `<span id="priority-label">Priority</span>
      <input type="hidden" name="priority" value="${optionValue(t, chosen)}">
      <div role="combobox" tabindex="0" aria-labelledby="priority-label" aria-controls="options" aria-expanded="false">${chosen}</div>
      <ul role="listbox" id="options" hidden>${each((label) => `<li role="option">${label}</li>`)}</ul>`;
  return `<label for="priority">Priority</label> <select id="priority" name="priority">${each(
    (label, value) => `<option value="${value}" ${when(label === chosen, 'selected')}>${label}</option>`,
  )}</select>`;
}

const TERMS =
  '<div id="terms" style="height: 60px; overflow: auto"><p style="height: 900px">The terms.</p></div>';

function control(t, field, value) {
  if (field === 'priority') return `<div id="priorities">${priorityList(t, value)}</div>`;
  const named = `id="${field}" name="${field}"`;
  const input = (type) => `<input ${named} ${type} value="${escaped(value)}">`;
  const html = {
    amount: input('type="number" step="any"'),
    due: input(t.mask ? '' : 'type="date"'),
    reference: `${when(t.terms, TERMS)}${input(`size="50" ${when(t.terms, 'disabled')}`)}`,
    urgent: `<input ${named} type="checkbox" value="1" ${when(value, 'checked')}>`,
    notes: `<textarea ${named}>${escaped(value)}</textarea>`,
    file:
      t.upload === 'signed'
        ? `<input id="file" type="file"><input type="hidden" name="upload"> <span id="progress">${escaped(value)}</span>`
        : `<input ${named} type="file"> ${escaped(value)}`,
  };
  if (field === 'urgent' && t.box === 'drawn')
    return `<div>${html.urgent.replace('<input', '<input hidden')}<span class="tick">${LABELS.urgent}</span></div>`;
  return `<div><label for="${field}">${LABELS[field]}</label> ${html[field] ?? input('size="50"')}</div>`;
}

export const controls = (t, values) =>
  fieldsOf(t)
    .map((field) => control(t, field, values[field]))
    .join('');

function formOf(t, operation, record, inner) {
  const id = t.current ? undefined : record?.id;
  const encoding = { multipart: 'enctype="multipart/form-data"', latin1: 'accept-charset="ISO-8859-1"' };
  const token = () => Math.random().toString(36).slice(2);
  return `<form method="${t.transport === 'get' ? 'get' : 'post'}" action="${operationPath(t, operation, id)}" ${encoding[t.transport] ?? ''}
    data-operation="${operation}" data-id="${id ?? ''}" data-record="${record?.id ?? ''}" data-name="${escaped(record?.name)}">
    <input type="hidden" name="${t.unguarded ? '_go' : '_token'}" value="${token()}">
    ${when(t.padding, `<input type="hidden" name="_state" value="${token().padEnd(70_000, 'A')}">`)}${inner}</form>`;
}

function form(t, { record, entered }) {
  const save = when(
    t.autosave !== 'field',
    `<button ${when(t.timer, 'name="go" value="publish"')}>Save</button>`,
  );
  const fields =
    t.twoSteps && !record ? control(t, 'name', entered?.name) : controls(t, entered ?? record ?? {});
  const inner = `<div id="controls">${fields}</div>${save}`;
  const opener = when(t.remembers, '<div><button id="mode">Details</button></div>');
  return `<h1>${record ? escaped(record.name) : `New ${t.noun}`}</h1>${when(t.fold, '<h2 id="fold">Details</h2>')}${opener}${formOf(t, record ? 'update' : 'create', record, inner)}`;
}

const columnsOf = (t) =>
  t.shown === 'list' ? [...fieldsOf(t).filter((field) => field !== 'name'), 'status'] : [];

export function tableRows(t, records) {
  const cell = (field, value) =>
    t.values === 'ellipsis' && value?.length > 30
      ? `${escaped(value.slice(0, 30))}…`
      : display(t, field, value);
  const row = (record) => [
    when(t.job === 'bulk', `<input type="checkbox" name="ids" value="${record.id}" aria-label="Select">`),
    ['detail', 'form'].includes(t.shown)
      ? link(t, recordPath(t, record.id), record.name)
      : escaped(record.name),
    ...columnsOf(t).map((field) => cell(field, record[field])),
    ...(t.decoy ? [link(t, `${listPath(t)}/${record.id}/edit`, record.id === 4101 ? DECOY : 'Nobody')] : []),
    when(t.likeRows, `${link(t, `${listPath(t)}/4101/edit`, 'Edit')} `) +
      when(t.job === 'edit' && !t.reworded, link(t, `${listPath(t)}/${record.id}/edit`, 'Edit')),
  ];
  return records.map((record) => `<tr><td>${row(record).join('</td><td>')}</td></tr>`).join('');
}

function list(t, { records }) {
  const heads = [
    '',
    'Name',
    ...columnsOf(t).map((field) => LABELS[field] ?? 'Status'),
    ...(t.decoy ? ['Contact'] : []),
    '',
  ];
  const table = `<table><thead><tr><th>${heads.join('</th><th>')}</th></tr></thead><tbody>${tableRows(t, records)}</tbody></table>`;
  const all =
    t.job === 'bulk' ? formOf(t, 'close', undefined, `<button>Close selected</button>${table}`) : table;
  return `<h1>All ${t.noun}s</h1>
    ${when(t.job !== 'export' && mainOperation(t) === 'create', link(t, `${listPath(t)}/new`, `New ${t.noun}`))}
    ${when(t.search || t.job === 'export', '<label>Search <input id="search" type="search"></label>')}
    ${when(t.job === 'export', '<button id="export">Export</button>')}
    ${t.boxed ? `<div class="card"><ul><li>${link(t, '/help', 'Help')}</li></ul></div><div class="card">${all}</div>` : all}`;
}

function record(t, { record }) {
  const facts = [...fieldsOf(t), 'status']
    .filter((field) => field !== 'name' && field in record)
    .map((field) => `<dt>${LABELS[field] ?? 'Status'}</dt><dd>${display(t, field, record[field])}</dd>`);
  const comments = (record.comments ?? []).map((text) => `<li>${escaped(text)}</li>`);
  const comment = '<label>Comment <input name="comment" size="50"></label> <button>Post</button>';
  return `<h1>${escaped(record.name)}</h1><dl>${facts.join('')}</dl><ul>${comments.join('')}</ul>
    ${when(t.reworded, `<button id="change" data-id="${record.id}">Add ${when(record.id % 2, 'another ')}reference</button>`)}
    ${when(t.job === 'twoCommits', formOf(t, 'comment', record, comment))}
    ${when(t.job === 'act', formOf(t, 'close', record, `<button>${closeLabel(t)}</button>`))}`;
}

export const VIEWS = { list, form, record };

export const NOTICES = {
  toast: (text) => `<div class="toast" role="status">${escaped(text)}</div>`,
  error: (text) => `<div class="error" role="alert">${escaped(text)}</div>`,
  plain: (text) => `<p>${escaped(text)}</p>`,
  alert: (text) => `<script>addEventListener('load', () => alert(${JSON.stringify(text)}))</script>`,
};

export const SIGN_IN = `<!doctype html><title>Sign in</title><h1>Sign in</h1><form method="post" action="/login">
  <label>User <input name="user" autocomplete="username"></label>
  <label>Password <input name="password" type="password"></label> <button>Sign in</button></form>`;

/** `settings` are for the page's script. */
export const layout = (t, settings, main, notice = '') => `<!doctype html><html lang="${t.language}">
  <title>Back office</title><link rel="icon" href="data:,"><style>
    body { font: 14px sans-serif } form div { margin: 4px 0 } dd { white-space: pre-wrap } .error { color: #c00 }
    [role=combobox], [role=listbox] { border: 1px solid; width: 12em; cursor: pointer }
    #fold { cursor: pointer } main:not(.open) #fold + form, body:not(.full) div:has(#mode) + form { display: none }
    dialog { margin: 0 0 0 auto; height: 100%; width: 60% }
  </style><nav>${link(t, listPath(t), 'Overview')}</nav>${when(t.notice, '<div id="news" role="status"></div>')}<div id="notice">${notice}</div><main>${main}</main>
  <script>const SETTINGS = ${JSON.stringify(settings).replaceAll('<', '\\u003c')}</script><script src="/app.js"></script>`;
