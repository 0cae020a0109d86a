// For each task: how its values are read from the instruction, and how one episode is done.
// This stands for the person or agent who shows the work once. Replay sees none of it.
import type { Hand } from './hands.ts';

export interface Task {
  instruction: RegExp;
  /** Values that the instruction gives as "a, b" or as "nothing". */
  lists?: string[];
  demonstrate(hand: Hand, values: Record<string, string>): Promise<unknown>;
}

/** Fills each field with the value of that name, and then clicks `button`. */
export const form =
  (fields: Record<string, string>, button = '#subbtn'): Task['demonstrate'] =>
  async ({ fill, click }, values) => {
    for (const [selector, name] of Object.entries(fields)) await fill(selector, values[name]);
    await click(button);
  };

export const pick =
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
    async demonstrate({ select, click }, { item }) {
      await select('select', [item]);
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
