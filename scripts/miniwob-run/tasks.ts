// For each task: how its values are read from the instruction, and how one episode is done with the page tools.
// This stands for the person or agent who shows the work once. Replay sees none of it.

/** The page tools, with elements named by a CSS selector, or by that and the text that they hold. */
export function demonstrator(page, evaluate: (expression: string) => Promise<unknown>) {
  let marks = 0;
  return {
    evaluate,
    act: (action: string, selector: string, rest = {}) => page.run({ action, selector, ...rest }),
    click: (selector: string) => page.click({ selector }),
    fill: (selector: string, text: string) => page.fill({ selector }, text),
    /** A selector for the first match of `selector` that has a part, or is one, whose whole text is `text`. */
    async holding(selector: string, text: string) {
      const mark = `data-shown-${++marks}`;
      await evaluate(`[...document.querySelectorAll(${JSON.stringify(selector)})]
        .find((each) => [each, ...each.querySelectorAll('*')].some((part) => part.textContent.trim() === ${JSON.stringify(text)}))
        .setAttribute('${mark}', '')`);
      return `[${mark}]`;
    },
  };
}

interface Task {
  instruction: RegExp;
  demonstrate(hand: ReturnType<typeof demonstrator>, values: Record<string, string>): Promise<unknown>;
}

/** Fills each field with the value of that name, and then clicks `button`. */
const form =
  (fields: Record<string, string>, button = '#subbtn'): Task['demonstrate'] =>
  async ({ fill, click }, values) => {
    for (const [selector, name] of Object.entries(fields)) await fill(selector, values[name]);
    await click(button);
  };

const pick =
  (selector: string, name: string, then?: string): Task['demonstrate'] =>
  async ({ click, holding }, values) => {
    await click(await holding(selector, values[name]));
    if (then) await click(then);
  };

export const TASKS: Record<string, Task> = {
  'enter-text': { instruction: /^Enter "(?<text>.+)" into/, demonstrate: form({ '#tt': 'text' }) },
  'enter-password': {
    instruction: /^Enter the password "(?<password>.+)" into/,
    demonstrate: form({ '#password': 'password', '#verify': 'password' }),
  },
  'login-user': {
    instruction: /username "(?<username>.+)" and the password "(?<password>.+)" into/,
    demonstrate: form({ '#username': 'username', '#password': 'password' }),
  },
  'enter-date': {
    instruction: /^Enter (?<date>\S+) as/,
    async demonstrate({ fill, click }, { date }) {
      await fill('#tt', date.replace(/(..)\/(..)\/(....)/, '$3-$1-$2'));
      await click('#subbtn');
    },
  },
  'click-button': {
    instruction: /^Click on the "(?<label>.+)" button/,
    demonstrate: pick('button', 'label'),
  },
  'choose-list': {
    instruction: /^Select (?<item>.+) from the list/,
    async demonstrate({ act, click }, { item }) {
      await act('select', 'select', { values: [item] });
      await click('button');
    },
  },
  'click-tab': {
    instruction: /^Click on Tab #(?<number>\d+)/,
    demonstrate: async ({ click, holding }, { number }) => click(await holding('a', `Tab #${number}`)),
  },
  'multi-orderings': {
    instruction: /^Search for (?<genre>.+) movies directed by (?<director>.+) from year (?<year>\d+)/,
    async demonstrate({ fill, click, holding }, { genre, director, year }) {
      for (const [label, value] of Object.entries({ Genre: genre, Director: director, Year: year }))
        await fill(`${await holding('tr', label)} input`, value);
      await click('.final');
    },
  },
  'email-inbox-forward': {
    instruction: /^Find the email by (?<sender>.+) and forward that email to (?<recipient>.+)\.$/,
    async demonstrate({ fill, click, holding }, { sender, recipient }) {
      await click(await holding('#main .email-thread', sender));
      await click('.email-forward');
      await fill('.forward-sender', recipient);
      await click('#send-forward');
    },
  },
  'read-table': {
    instruction: /^Enter the value of (?<key>.+) into/,
    async demonstrate({ evaluate, fill, click, holding }, { key }) {
      await fill(
        '#tt',
        await evaluate(`document.querySelector('${await holding('tr', key)}').cells[1].textContent`),
      );
      await click('#subbtn');
    },
  },
};

const inMail =
  (icon: string): Task['demonstrate'] =>
  async ({ click, holding }, { sender }) =>
    click(`${await holding('#main .email-thread', sender)} ${icon}`);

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
};
