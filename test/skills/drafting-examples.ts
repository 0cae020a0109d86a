import { expect } from 'vitest';

const parts = (texts = []) => texts.map((text, index) => ({ text, in: index ? `td:${index + 1}` : 'td' }));

/** An element as a recorder describes it. `around` and the rest say only what differs from a lone element. */
function element(target, { own = target.name ? [target.name] : [], row = [], around = {}, ...rest } = {}) {
  return {
    target,
    around: {
      own: own.map((text) => ({ text, in: 'self' })),
      row: parts(row),
      near: [],
      within: [],
      attributes: [],
      ...around,
    },
    repeated: false,
    varies: false,
    origin: 'https://shop.example',
    ...rest,
  };
}

const button = (name, more = undefined) => element({ role: 'button', name }, more);
const field = (label, hints = undefined) => element({ role: 'textbox', label, hints });
const click = (on, more = {}) => ({ type: 'click', element: on, ...more });
const fill = (on, value, more = {}) => ({ type: 'fill', element: on, value, ...more });
const press = (key) => ({ type: 'press', key });
const arrive = (path) => ({ type: 'navigate', by: 'page', url: `https://shop.example${path}` });
const inRow = (...row) => element({ role: 'button', name: 'Open', row: [row[0]] }, { row, repeated: true });
const day = (date) => element({ role: 'button', name: date.slice(8) }, { around: { date } });

const request = (more = {}) => ({
  method: 'POST',
  url: 'https://shop.example/trees/7',
  status: 201,
  fields: [],
  carries: [],
  tokens: [],
  answer: { flags: {}, echoes: [], saysNo: false },
  ...more,
});
const effects = (...requests) => ({ requests, messages: [], shown: [] });
const SAVED = effects(request());
const ownedBy = (owner, tree) =>
  element({ role: 'button', name: 'Open', row: [tree] }, { row: [tree, owner], repeated: true, alike: 2 });

/** A control in a row of the table #tasks. */
const ofTask = (task, index = 0, control = { role: 'checkbox' }) =>
  element(
    { ...control, row: [task] },
    {
      row: [task],
      repeated: true,
      lists: [
        { rows: 'table#tasks', key: ['Task'], cells: { Task: task, Owner: 'Ada' }, index, target: control },
      ],
    },
  );
const tick = (on) => ({ type: 'check', element: on, checked: true });
const EACH_TASK = { type: 'rows', work: true, rows: 'table#tasks', key: ['Task'] };
const DONE = { role: 'button', name: 'Done' };

const targets = (...all) => ({ steps: all.map((target) => ({ target })) });
const actions = (...all) => ({ steps: all.map((action) => ({ action })) });

/** By the name of the rule. */
export const EXAMPLES = {
  'drop the clicks that selected a text to copy': {
    actions: [
      click(element({ name: '$12.50' }), { count: 2 }),
      { type: 'read', element: element({ label: 'Total' }), value: '$12.50' },
    ],
    gives: { steps: [{ action: 'read', as: 'total' }] },
  },
  'choose by its words a suggestion that was taken by keys': {
    actions: [fill(field('To'), 'Ann'), press('ArrowDown'), press('Enter')],
    values: { person: 'Ann Reed' },
    gives: { steps: [{ action: 'select', value: ['{{person}}'] }] },
  },
  'work on each row that has a word, if that was done to several': {
    actions: [tick(ofTask('Urgent: hose')), tick(ofTask('An urgent tap')), click(button('Archive'))],
    values: { word: 'urgent' },
    gives: {
      steps: [
        {
          action: 'extract',
          one_page: true,
          where: [{ column: 'Task', test: 'has_word', value: '{{word}}' }],
        },
        { action: 'for_each', steps: [{ target: { cells: { Task: '{{item.Task}}' } } }] },
        { action: 'if', steps: [{ target: { name: 'Archive' } }] },
      ],
    },
  },
  'keep the work on one row of those that were pointed out': {
    actions: [EACH_TASK, click(ofTask('Hose', 0, DONE)), click(ofTask('Tap', 1, DONE)), click(button('Yes'))],
    gives: { steps: [{ key: ['Task'] }, { steps: [{ action: 'open' }, { target: DONE }] }] },
  },
  'keep an element that a value picked to its place in the row': {
    actions: [click(element({ role: 'cell', name: 'B-7' }, { around: { column: 'sku' } }))],
    values: { sku: 'B-7' },
    gives: targets({ name: '{{sku}}', column: 'sku' }),
  },
  'a date in a text field': {
    actions: [fill(field('Due'), '25.04.2031')],
    values: { due: '2031-04-25' },
    gives: { params: { due: { type: 'date', format: 'DD.MM.YYYY' } }, steps: [{ value: '{{due}}' }] },
  },
  'a cell of the row at hand': {
    actions: [EACH_TASK, click(ofTask('Hose', 0, DONE)), fill(field('Tell'), 'Ada')],
    gives: { steps: [{}, { steps: [{}, {}, { value: '{{item.Owner}}' }] }] },
  },
  'the number in a text that was read': {
    actions: [{ type: 'read', element: field('Total'), value: '$1,234.50' }, fill(field('Amount'), '1234.5')],
    gives: { steps: [{}, { value: '{{total | number}}' }] },
  },
  'take the top row for the one that was just made': {
    actions: [click(button('Save'), { effects: SAVED }), click(ofTask('#5', 0, DONE))],
    gives: targets({}, { ...DONE, rows: 'table#tasks', position: '1' }),
  },
  'let "select all" stand only for a list of one page': {
    actions: [tick(element({ role: 'checkbox', label: 'All' }, { ticksAll: 'list' }))],
    gives: targets({ hints: { whole: true } }),
  },
  "warn of steps that are tied to the example's rows": {
    actions: [tick(ofTask('Hose')), tick(ofTask('Tap'))],
    gives: { warnings: [expect.stringContaining("tied to the example's own rows")] },
  },
  'drop a click on the background that changed nothing': {
    actions: [click(element({ role: 'main' })), click(button('Save'))],
    gives: targets({ name: 'Save' }),
  },
  'drop a Tab that only moved the focus': {
    actions: [
      press('Tab'),
      fill(field('City'), 'Tu'),
      press('ArrowDown'),
      press('Tab'),
      click(button('Save')),
    ],
    gives: actions('fill', 'press', 'press', 'click'),
  },
  'drop the click that opened a file chooser': {
    actions: [
      click(button('Attach')),
      { type: 'upload', element: field('File', { type: 'file' }), files: ['a.pdf'] },
    ],
    gives: actions('upload'),
  },
  'drop the click that focused a field': {
    actions: [click(field('Title')), fill(field('Title'), 'Hose')],
    gives: actions('fill'),
  },
  "keep a field's last value": {
    actions: ['Small', 'Large'].map((size) => ({ type: 'select', element: field('Size'), values: [size] })),
    gives: { steps: [{ value: ['Large'] }] },
  },
  'complete a value that was taken from suggestions': {
    actions: [fill(field('Country'), 'Arg'), click(element({ role: 'option', name: 'Argentina' }))],
    values: { country: 'Argentina' },
    gives: { steps: [{ value: '{{country}}' }, { target: { name: '{{country}}' } }] },
  },

  'a day in a calendar by a date value': {
    actions: [click(day('2031-04-25'))],
    values: { due: '25.04.2031' },
    gives: targets({ date: '{{due | iso}}' }),
  },
  'a field by a value in its label': {
    actions: [{ type: 'check', element: element({ role: 'checkbox', label: 'bug' }), checked: true }],
    values: { kind: 'bug' },
    gives: targets({ label: '{{kind}}' }),
  },
  'an element by a value that is one of its texts': {
    actions: [
      click(element({ role: 'link', name: 'Cedar 12 m' }, { own: ['Cedar', '12 m'], repeated: true })),
    ],
    values: { tree: 'Cedar' },
    gives: targets({ text: ['{{tree}}'] }),
  },
  'an element by a value inside its text': {
    actions: [click(button('New Issue')), fill(field('Title'), 'Issue'), click(button('Assign Ada'))],
    values: { title: 'Issue', person: 'Ada' },
    gives: targets({ name: 'New Issue' }, {}, { name: 'Assign {{person}}' }),
  },
  'an element by its place in a list': {
    actions: [
      click(
        element(
          { role: 'link', name: 'Cedar' },
          { repeated: true, around: { rank: { css: 'li > a', index: 3 } } },
        ),
      ),
    ],
    values: { result: '3rd' },
    gives: targets({ css: 'li > a', position: '{{result}}' }),
  },
  'an element by an attribute': {
    actions: [
      click(
        element({ role: 'clickable' }, { around: { attributes: [{ name: 'data-seat', value: '14C' }] } }),
      ),
    ],
    values: { seat: '14C' },
    gives: targets({ css: '[data-seat="{{seat}}"]' }),
  },
  'a fixed day in a calendar': {
    actions: [click(day('2031-04-25'))],
    gives: targets({ date: '2031-04-25' }),
  },
  'a row by a value that nothing else explains': {
    actions: [click(element({ role: 'button', name: 'Open' }, { row: ['Cedar', 'Ada'] }))],
    values: { owner: 'Ada' },
    gives: targets({ row: ['{{owner}}'], text_in: ['td:2'] }),
  },
  'a row by a value that was also typed or clicked': {
    actions: [fill(field('Search'), 'Cedar'), click(inRow('Like Cedar', 'Cedar'))],
    values: { tree: 'Cedar' },
    gives: targets({}, { row: ['{{tree}}'] }),
  },
  'a row by a value inside its text': {
    actions: [click(inRow('Order 1042'))],
    values: { order: '1042' },
    gives: targets({ row: ['Order {{order}}'] }),
  },
  'a column by a value': {
    actions: [fill(element({ role: 'textbox', column: 'Monday' }), '8')],
    values: { day: 'Monday' },
    gives: targets({ column: '{{day}}' }),
  },
  'an element by a value just before it': {
    actions: [click(element({ role: 'link', name: '555 0100' }, { around: { near: ['Phone:'] } }))],
    values: { detail: 'Phone' },
    gives: targets({ near: '{{detail}}' }),
  },
  'a section by a value in its title': {
    actions: [click(button('Edit', { around: { within: ['Billing address'] } }))],
    values: { kind: 'Billing' },
    gives: targets({ within: '{{kind}} address' }),
  },

  'a date in a date field': {
    actions: [fill(field('Due', { type: 'date' }), '2031-04-25')],
    values: { due: '25/04/2031' },
    gives: { params: { due: { type: 'date', format: 'DD/MM/YYYY' } }, steps: [{ value: '{{due | iso}}' }] },
  },
  'a time in a time field': {
    actions: [fill(field('At', { type: 'time' }), '21:37')],
    values: { at: '9:37 PM' },
    gives: { params: { at: { type: 'time' } }, steps: [{ value: '{{at | iso}}' }] },
  },
  'a value that is the whole text': {
    actions: [fill(field('Name'), 'Ada', { shown_in: [field('Last customer')] })],
    values: { name: 'Ada' },
    gives: { steps: [{ value: '{{name}}' }] },
  },
  'a text that was copied from the page': {
    actions: [fill(field('Amount'), '9.95', { shown_in: [field('Total')] })],
    gives: { steps: [{ action: 'read', as: 'total' }, { value: '{{total}}' }] },
  },
  'values inside the text': {
    actions: [fill(field('Greeting'), 'Dear Ada,')],
    values: { name: 'Ada' },
    gives: { steps: [{ value: 'Dear {{name}},' }] },
  },

  'check that a click changes the page': {
    actions: [click(button('More'), { changed: true })],
    gives: { steps: [{ expect: { change: true } }] },
  },
  'check the address that a step led to': {
    actions: [click(button('Send')), arrive('/orders/41?new')],
    gives: { steps: [{ expect: { url: '/orders/*' } }] },
  },
  "drop the clicks that turned a calendar's months": {
    actions: [click(button('Next', { turns: 'month' })), click(day('2031-04-25'))],
    gives: targets({ date: '2031-04-25' }),
  },
  "turn a list's pages until the target is there": {
    actions: [click(button('Next', { turns: 'page' })), click(inRow('Cedar'))],
    values: { tree: 'Cedar' },
    gives: { steps: [{ target: { row: ['{{tree}}'] }, next_page: { name: 'Next' } }] },
  },
  'make the menus on the way to a picked item optional': {
    actions: [{ type: 'hover', element: button('Conifers') }, click(button('Cedar'))],
    values: { tree: 'Cedar' },
    gives: { steps: [{ action: 'hover', optional: true }, {}] },
  },
  "keep a field's last value after a return to it": {
    actions: [fill(field('Title'), 'Hose'), fill(field('City'), 'Turku'), fill(field('Title'), 'Hose leaks')],
    gives: { steps: [{ value: 'Turku' }, { value: 'Hose leaks' }] },
  },

  'mark the step that commits, with what it sent and what success looked like': {
    actions: [
      click(button('Save'), { effects: { ...SAVED, messages: [{ kind: 'status', text: 'Saved as 7' }] } }),
    ],
    gives: { steps: [{ commit: { request: 'POST /trees/*', status: '2xx', message: 'Saved as *' } }] },
  },
  'require no request of a link that led where it said': {
    actions: [
      click(element({ role: 'link', name: 'Edit', hints: { href: '/edit' } }), { effects: SAVED }),
      arrive('/edit?tree=7'),
    ],
    gives: { steps: [{ commit: true }] },
  },
  'keep a download as an output': {
    actions: [click(button('Export'), { effects: { messages: [], shown: [], downloaded: true } })],
    gives: { steps: [{ download: 'file' }] },
  },
  'keep the state that a click gave its element': {
    actions: [click(button('Details'), { sets: ['.open > *'] })],
    gives: { steps: [{ sets: ['.open > *'] }] },
  },
  'keep what a click brought into view': {
    actions: [click(button('More'), { changed: true }), click(button('Archive', { isNew: true }))],
    gives: { steps: [{ reveals: { role: 'button', name: 'Archive' } }, {}] },
  },
  'let a field reformat its text as it did in the example': {
    actions: [fill(field('Code'), 'ab 12', { reformatted: true })],
    gives: { steps: [{ reformats: true }] },
  },
  'make a leave-page dialog optional': {
    actions: [click(button('Home')), { type: 'dialog', accept: true, leaving: true }],
    gives: { steps: [{}, { optional: true }] },
  },
  'make the dismissal of a notice optional': {
    actions: [click(button('Got it')), click(button('Save'))],
    gives: { steps: [{ optional: true }, {}] },
  },
  'make a click on the background optional': {
    actions: [click(element({ role: 'main' }), { changed: true })],
    gives: { steps: [{ optional: true }] },
  },

  'do to every match what was done to each that a value picked': {
    actions: [click(ownedBy('Ada', 'Ash')), click(ownedBy('Ada', 'Elm'))],
    values: { owner: 'Ada' },
    gives: { steps: [{ all: true, target: { row: ['{{owner}}'] } }] },
  },
  'do to every like element what was done to all of them': {
    actions: [click(ownedBy('Ada', 'Ash')), click(ownedBy('Bob', 'Elm'))],
    gives: { steps: [{ all: true, target: { name: 'Open' } }] },
  },
  'repeat a step as many times as a value says': {
    actions: [click(button('More')), click(button('More'))],
    values: { count: '2' },
    gives: { steps: [{ action: 'repeat', times: 'count' }] },
  },
  'keep a step to the kind of page where it was shown': {
    actions: [click(button('Save'), { page_url: 'https://shop.example/trees/71/edit?tab=2' })],
    gives: { steps: [{ on: '/trees/*/edit' }] },
  },
  'wait for the read that carried what was entered': {
    actions: [
      fill(field('Search'), 'Hose', {
        at: '1',
        effects: effects(request({ method: 'GET', url: 'https://shop.example/api/trees', carries: ['1'] })),
      }),
    ],
    values: { title: 'Hose' },
    gives: { steps: [{ awaits: ['GET /api/trees'] }] },
  },
  'keep what a dialog said': {
    actions: [click(inRow('Ada Reed')), { type: 'dialog', accept: true, message: 'Pay Ada Reed 12.50?' }],
    gives: { steps: [{}, { message: 'Pay *' }] },
  },
  'make a sign-in before the work optional': {
    actions: [
      fill(field('Password', { type: 'password' }), 'x'),
      click(button('Sign in'), { effects: SAVED }),
      click(button('Save'), { effects: SAVED }),
    ],
    gives: { steps: [{ optional: true }, { optional: true, commit: false }, { commit: {} }] },
  },
};
