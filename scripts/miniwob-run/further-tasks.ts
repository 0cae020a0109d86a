import { form, pick, TASKS, type Task } from './tasks.ts';

const inMail =
  (icon: string): Task['demonstrate'] =>
  async ({ click, holding }, { sender }) =>
    click(`${await holding('#main .email-thread', sender)} ${icon}`);

/** Opens what holds the link first, if that is closed. */
const behind =
  (opener: string): Task['demonstrate'] =>
  async ({ evaluate, click, holding, mark, pause }, { word }) => {
    const link = await holding('.alink', word);
    if (!(await evaluate(`document.querySelector('${link}').checkVisibility()`))) {
      await click(await mark(`((link) => ${opener})(document.querySelector('${link}'))`));
      await pause();
    }
    await click(link);
  };

const nth = (selector: string, ordinal: string) =>
  `document.querySelectorAll('${selector}')[${Number.parseInt(ordinal, 10) - 1}]`;

const chooseDate: Task = {
  instruction: /^Select (?<date>\S+) as the date/,
  async demonstrate({ click, holding, pause }, { date }) {
    const [month, day] = date.split('/').map(Number);
    await click('#datepicker');
    await pause();
    for (let shown = 12; shown > month; shown--) await click('.ui-datepicker-prev');
    await click(await holding('.ui-datepicker-calendar a', String(day)));
    await pause();
    await click('#subbtn');
  },
};

/** The product was changed with these in view. */
export const FURTHER_TASKS: Record<string, Task> = {
  'click-link': { instruction: /^Click on the link "(?<word>.+)"/, demonstrate: pick('.alink', 'word') },
  'click-option': {
    instruction: /^Select (?<option>.+) and click/,
    async demonstrate({ click, holding }, { option }) {
      await click(`${await holding('label', option)} input`);
      await click('#subbtn');
    },
  },
  'click-dialog': {
    instruction: /^Close the dialog/,
    demonstrate: ({ click }) => click('.ui-dialog-titlebar-close'),
  },
  'click-collapsible': {
    instruction: /^Expand the section/,
    async demonstrate({ click }) {
      await click('h3:first-of-type');
      await click('#subbtn');
    },
  },
  'click-button-sequence': {
    instruction: /^Click button ONE/,
    async demonstrate({ click }) {
      await click('#subbtn');
      await click('#subbtn2');
    },
  },
  'focus-text': { instruction: /^Focus into/, demonstrate: ({ click }) => click('#tt') },
  'enter-text-dynamic': { instruction: /^Enter "(?<text>.+)" into/, demonstrate: form({ '#tt': 'text' }) },
  'enter-time': {
    instruction: /^Enter (?<time>.+) as the time/,
    async demonstrate({ fill, click }, { time }) {
      await fill('#tt', new Date(`2030-01-01 ${time}`).toTimeString().slice(0, 5));
      await click('#subbtn');
    },
  },
  'copy-paste': {
    instruction: /^Copy the text/,
    async demonstrate({ evaluate, fill, click }) {
      await fill('#answer-input', await evaluate(`document.querySelector('#to-copy').value`));
      await click('#subbtn');
    },
  },
  'email-inbox-delete': {
    instruction: /^Find the email by (?<sender>.+) and click/,
    demonstrate: inMail('.trash'),
  },
  'email-inbox-important': {
    instruction: /^Find the email by (?<sender>.+) and click/,
    demonstrate: inMail('.star'),
  },
  'email-inbox-reply': {
    instruction: /^Find the email by (?<sender>.+) and reply to them with the text "(?<text>.+)"/,
    async demonstrate({ fill, click, holding }, { sender, text }) {
      await click(await holding('#main .email-thread', sender));
      await click('.email-reply');
      await fill('#reply-text', text);
      await click('#send-reply');
    },
  },
  'login-user-popup': TASKS['login-user'],
  'multi-layouts': {
    instruction: TASKS['multi-orderings'].instruction,
    async demonstrate({ evaluate, fill, click }, values) {
      for (const [name, value] of Object.entries(values)) {
        await evaluate(`[...document.querySelectorAll('#area input')]
          .find((field) => /${name}|${name === 'year' ? 'date' : name}/i.test((field.closest('tr') ?? field.parentElement).textContent))
          .setAttribute('data-${name}', '')`);
        await fill(`[data-${name}]`, value);
      }
      await click('#area :is(button, .final)');
    },
  },
  'social-media': {
    instruction: /^For the user (?<user>\S+), click on the "(?<action>.+)" button/,
    async demonstrate({ evaluate, click, holding }, { user, action }) {
      const post = await holding('.media', user);
      if (/^(Reply|Retweet|Like)$/.test(action)) return click(`${post} .${action.toLowerCase()}`);
      await click(`${post} .more`);
      await evaluate(
        `[...document.querySelectorAll('${post} li')].find((item) => item.textContent.startsWith('${action}')).dataset.item = ''`,
      );
      await click('[data-item]');
    },
  },
  'click-dialog-2': {
    instruction: /labeled "(?<label>.+)"/,
    demonstrate: async ({ click, holding }, { label }) =>
      click(label === 'x' ? '.ui-dialog-titlebar-close' : await holding('button', label)),
  },
  'click-tab-2': {
    instruction: /click on the link "(?<word>.+)"/,
    demonstrate: behind(`document.querySelector('a[href="#' + link.closest('div').id + '"]')`),
  },
  'click-collapsible-2': {
    instruction: /click on the link "(?<word>.+)"/,
    demonstrate: behind(`link.closest('div').previousElementSibling`),
  },
  'click-menu': {
    instruction: /^Select (.+>)?(?<item>.+)$/,
    async demonstrate({ evaluate, hover, click, holding, pause }, { item }) {
      const path = await evaluate(`core.getUtterance().slice('Select '.length)`);
      for (const parent of path.split('>').slice(0, -1)) {
        await hover(await holding('#menu div', parent));
        await pause();
      }
      await click(await holding('#menu div', item));
    },
  },
  'click-checkboxes': {
    instruction: /^Select (?<items>.+) and click/,
    lists: ['items'],
    async demonstrate({ click, holding }, { items }) {
      for (const item of items) await click(`${await holding('#boxes label', item)} input`);
      await click('#subbtn');
    },
  },
  'click-scroll-list': {
    instruction: /^Select (?<items>.+) from the scroll list/,
    lists: ['items'],
    async demonstrate({ select, click }, { items }) {
      await select('select', [...items]);
      await click('button');
    },
  },
  'click-color': {
    instruction: /^Click on the (?<colour>.+) colored/,
    demonstrate: ({ click }, { colour }) => click(`[data-color=${colour}]`),
  },
  'grid-coordinate': {
    instruction: /coordinate (?<point>.+)\.$/,
    demonstrate: ({ click }, { point }) => click(`[id="${point}"]`),
  },
  'choose-date': chooseDate,
  'focus-text-2': {
    instruction: /^Focus into the (?<which>\S+)/,
    demonstrate: async ({ click, mark }, { which }) => click(await mark(nth('#area input', which))),
  },
  'copy-paste-2': {
    instruction: /^Copy the text from the (?<which>\S+)/,
    async demonstrate({ evaluate, fill, click }, { which }) {
      await fill('#answer-input', await evaluate(`${nth('textarea', which)}.value`));
      await click('#subbtn');
    },
  },
  'form-sequence-2': {
    instruction:
      /^Check the (?<radio>\S+) radio button and enter the number "(?<number>.+)" into the (?<box>\S+)/,
    async demonstrate({ fill, click, mark }, { radio, number, box }) {
      await click(await mark(nth('[type=radio]', radio)));
      await fill(await mark(nth('[type=text]', box)), number);
      await click('#subbtn');
    },
  },
  'form-sequence-3': {
    instruction: /^Choose (?<height>.+) from the dropdown, then click the button labeled "(?<label>.+)"/,
    async demonstrate({ click, holding }, { height, label }) {
      await click('.selectric');
      await click(await holding('.selectric-items li', height));
      await click(await holding('#buttons button', label));
    },
  },
  'read-table-2': {
    instruction: /^Enter the value that corresponds/,
    async demonstrate({ evaluate, fill, click, holding }) {
      for (const number of [1, 2]) {
        const row = await holding('tr', await evaluate(`ll${number}.dataset.key`));
        await fill(`#tt${number}`, await evaluate(`document.querySelector('${row}').cells[1].textContent`));
      }
      await click('#subbtn');
    },
  },
  'phone-book': {
    instruction: /^Find (?<person>.+) in the contact book and click on their (?<detail>\w+)/,
    async demonstrate({ evaluate, click }, { person, detail }) {
      while ((await evaluate(`document.querySelector('.name').textContent`)) !== person)
        await click('.next a');
      await click(`a.${detail}`);
    },
  },
  'search-engine': {
    instruction: /enter "(?<query>.+)" and press "Search", then find and click the (?<which>\S+)/,
    async demonstrate({ fill, click }, { query, which }) {
      const index = Number.parseInt(which, 10) - 1;
      await fill('#search-text', query);
      await click('#search');
      for (let page = 1; page <= index / 3; page++) await click('.next a');
      await click(`[data-result="${index}"]`);
    },
  },
  'navigate-tree': {
    instruction: /named "(?<name>.+)"/,
    async demonstrate({ evaluate, click, holding, mark }, { name }) {
      const item = await holding('#tree span', name);
      if (!(await evaluate(`document.querySelector('${item}').checkVisibility()`)))
        await click(await mark(`document.querySelector('${item}').closest('ul').previousElementSibling`));
      await click(item);
    },
  },
};
