// The page's script: what each control does. Listeners are on the window, so a redraw needs no wiring.
import { addressOf, DELAYS, listPath, operationPath, optionValue, PRIORITIES } from '../model.ts';
import { controls, priorityList, tableRows } from '../views.ts';
import { onSubmit, rewrite, save, tellNews, uploadSigned, valuesOf } from './saving.ts';
import { $, go, loadOptions, startApp, state } from './screen.ts';
import { read, write } from './transport.ts';

const t = SETTINGS.traits;
const on = (type, selector, listener) =>
  addEventListener(type, (event) => event.target.matches?.(selector) && listener(event.target, event), true);

function debounced(work) {
  let timer;
  return (target) => {
    clearTimeout(timer);
    timer = setTimeout(() => target.isConnected && work(target), DELAYS.debounce);
  };
}

const chosenPriority = (form) =>
  PRIORITIES.find((label) => optionValue(t, label) === new FormData(form).get('priority'));

addEventListener('submit', onSubmit);
addEventListener('formdata', rewrite, true);
on('input', 'form *', () => {
  state.dirty = true;
});

on('click', '[role=combobox]', (box) => {
  $('#options').hidden = !$('#options').hidden;
  box.ariaExpanded = String(!$('#options').hidden);
});
on('click', '[role=option]', ({ textContent }) => {
  $('#options').hidden = true;
  Object.assign($('[role=combobox]'), { textContent, ariaExpanded: 'false' });
  $('[name=priority]').value = optionValue(t, textContent);
  $('[name=priority]').dispatchEvent(new Event('change'));
});

on(
  'input',
  '#search',
  debounced(async (box) => {
    const query = box.value;
    const { result } = await read('list', undefined, { query });
    if (!result || !box.isConnected || box.value !== query) return;
    $('tbody').innerHTML = tableRows(t, result.records);
    $('tbody').dataset.query = query;
    state.query = query;
  }),
);
$('main').classList.toggle('open', localStorage[SETTINGS.id] === 'true');
on('click', '#fold', () => localStorage.setItem(SETTINGS.id, $('main').classList.toggle('open')));
const full = `${SETTINGS.id} full`;
document.body.classList.toggle('full', localStorage[full] === 'true');
on('click', '#mode', () => {
  if (t.remembers === 'toggle' || localStorage[full] !== 'true')
    localStorage[full] = document.body.classList.toggle('full');
});
on('click', '#change', ({ dataset }) => go(`${listPath(t)}/${dataset.id}/edit`));
on('click', '.tick', () => $('#urgent').click());
on('scroll', '#terms', ({ scrollTop }) => {
  if (scrollTop > 800) $('#reference').disabled = false;
});
if (t.mask)
  on('input', '#due', (field) => {
    field.value = field.value
      .replace(/\D/g, '')
      .replace(/^(\d\d)(?=\d)(\d\d(?=\d))?/, (_, month, day) => `${month}/${day ? `${day}/` : ''}`);
  });

// The example's option is the first that is suggested, and no other row's is.
if (t.list === 'suggests') {
  const take = ({ textContent }) => {
    $('#priority').value = textContent;
    $('[name=priority]').value = optionValue(t, textContent);
    $('#suggestions').replaceChildren();
  };
  on('input', '#priority', ({ value }) => {
    const fitting = PRIORITIES.filter((label) => label.toLowerCase().includes(value.toLowerCase()));
    const labels = fitting.includes('High')
      ? fitting
      : [...fitting.map((label) => `Not ${label}`), ...fitting];
    $('#suggestions').innerHTML = labels.map((label) => `<li>${label}</li>`).join('');
  });
  on('click', '#suggestions li', take);
  on('keydown', '#priority', (_, event) => {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    take($('#suggestions li'));
  });
}

on('click', '#export', () =>
  location.assign(`/export.csv${t.current ? '' : `?${new URLSearchParams({ query: state.query })}`}`),
);

if (t.upload === 'signed') on('change', '#file', uploadSigned);

// The server draws the fields again, as they were when it was asked.
if (t.redraw === 'refresh')
  on('change', '[name=priority]', async ({ form }) => {
    const { file: _file, ...values } = valuesOf(form);
    const { result } = await read('refresh', undefined, values);
    if (!result || !form.isConnected) return;
    $('#controls').innerHTML = controls(t, result.entered);
    $('#priorities').dataset.loaded = '';
  });

// The last option goes with no reference, so entering one sets the list back.
if (t.redraw === 'setsBack')
  on('input', '#reference', ({ form }) => {
    if (chosenPriority(form) === PRIORITIES.at(-1)) $('#priorities').innerHTML = priorityList(t);
  });

if (t.autosave)
  on(
    'input',
    '#reference',
    debounced(({ form, value }) =>
      t.autosave === 'field' ? save(form) : write('draft', undefined, { reference: value }),
    ),
  );

if (t.timer)
  on(
    'input',
    'form *',
    debounced(async ({ form }) => {
      const { id } = form.dataset;
      const { result } = await write(id ? 'update' : 'create', Number(id) || undefined, valuesOf(form));
      if (!result || id || !form.isConnected) return;
      Object.assign(form.dataset, { id: result.id, record: result.id, operation: 'update' });
      form.action = operationPath(t, 'update', result.id);
      history.replaceState(null, '', addressOf(t, `${listPath(t)}/${result.id}/edit`));
    }),
  );

if (t.notice && sessionStorage[SETTINGS.id] === 'due') tellNews();

if (t.enterSends)
  on('keydown', '#notes', ({ form }, event) => {
    if (event.key !== 'Enter' || event.shiftKey) return;
    event.preventDefault();
    form.requestSubmit();
  });

if (t.background === 'analytics') {
  const track = (event) =>
    navigator.sendBeacon('/collect', JSON.stringify({ event, page: location.href, at: Date.now() }));
  track('view');
  on('click', 'a, button', ({ textContent }) => track(`click ${textContent}`));
}
if (t.background === 'heartbeat')
  setInterval(
    () => fetch('/ping', { method: 'POST', body: JSON.stringify({ at: Date.now() }) }).catch(() => {}),
    400,
  );

if (t.shell === 'app') startApp();
else if ($('#priorities')) void loadOptions(chosenPriority($('form')));
