// A tab's console and its requests.
import type { Protocol } from 'devtools-protocol';
import type { CdpSession } from '../../browser/cdp/connection.ts';
import { hasFailed } from '../../browser/wire/entries.ts';
import { maskTokens } from '../mask-tokens.ts';
import type { Operation } from '../operation.ts';
import { ignoreGone } from '../tabs/isolated-world.ts';
import { clip } from '../text-parts.ts';
import type { Handlers, Outcome } from './handlers.ts';
import { describeRequest } from './page-events.ts';

const MOST_LINES = 60;
const MOST_PROPERTIES = 20;
const LONGEST_MESSAGE = 500;

interface Message {
  level: string;
  text: string;
  at: number;
}

const brief = ({ value, description, type }: Protocol.Runtime.RemoteObject): string =>
  description ?? (type === 'undefined' ? type : String(value));

/** An object is shown one level deep, as it is now. */
async function describe(session: CdpSession, logged: Protocol.Runtime.RemoteObject): Promise<string> {
  const { objectId, className } = logged;
  if (!objectId || (className !== 'Object' && className !== 'Array')) return brief(logged);
  const { result } = await session.send('Runtime.getProperties', { objectId, ownProperties: true });
  const shown = result.flatMap(({ name, value, enumerable }) =>
    enumerable && value ? `${name}: ${brief(value)}` : [],
  );
  return `{${shown.slice(0, MOST_PROPERTIES).join(', ')}}`;
}

/** Chromium keeps a page's messages, and repeats them to whoever turns these on. Left on, they would slow the page. */
async function messagesOf(session: CdpSession): Promise<Message[]> {
  const messages: (Message & { values?: Protocol.Runtime.RemoteObject[] })[] = [];
  const stops = [
    session.subscribe('Runtime.consoleAPICalled', ({ type, args, timestamp }) =>
      messages.push({ level: type, text: '', values: args, at: timestamp }),
    ),
    session.subscribe('Runtime.exceptionThrown', ({ exceptionDetails: { text, exception }, timestamp }) =>
      messages.push({
        level: 'error',
        text: `${text} ${exception ? brief(exception) : ''}`,
        at: timestamp,
      }),
    ),
    session.subscribe('Log.entryAdded', ({ entry: { level, text, url, source, timestamp } }) =>
      messages.push({ level, text: source === 'network' ? `${text} ${url}` : text, at: timestamp }),
    ),
  ];
  try {
    await Promise.all([session.send('Runtime.enable'), session.send('Log.enable')]);
    const written = async ({ values = [], ...message }: (typeof messages)[number]) => {
      const words = await Promise.all(values.map((value) => describe(session, value)));
      return { ...message, text: message.text + words.join(' ') };
    };
    return await Promise.all(messages.map(written));
  } finally {
    for (const stop of stops) stop();
    session.post('Runtime.disable');
    session.post('Log.disable');
  }
}

function latest(lines: string[], filter: string | undefined, none: string): Outcome {
  const fitting = lines.filter((line) => line.toLowerCase().includes(filter?.toLowerCase() ?? ''));
  const cut = fitting.length > MOST_LINES ? [`The last ${MOST_LINES} of ${fitting.length}:`] : [];
  return { text: [...cut, ...fitting.slice(-MOST_LINES)].join('\n') || none };
}

export const logs: Handlers<'console' | 'requests', Outcome> = {
  async console(operation: Operation, { errors, filter }) {
    const bySession = await Promise.all(
      [...operation.tab.sessions].map((session) => messagesOf(session).catch(ignoreGone)),
    );
    const messages = bySession.flatMap((each) => each ?? []).sort((a, b) => a.at - b.at);
    // Masked before it is searched, or guesses could spell a secret out.
    const lines = messages
      .filter(({ level }) => !errors || level === 'error' || level === 'assert')
      .map(
        ({ level, text }) =>
          `${level} ${JSON.stringify(clip(maskTokens(clip(operation.redact(text), 5000)), LONGEST_MESSAGE))}`,
      );
    return latest(lines, filter, 'This page has logged nothing of the kind.');
  },

  async requests(operation, { errors, filter }) {
    // Pictures, styles and scripts that loaded would drown the rest.
    const worthALine = operation.tab.requests.filter(
      (request) =>
        hasFailed(request) ||
        (!errors && (filter || /^(Fetch|XHR|Document|EventSource|Ping)$/.test(request.type))),
    );
    const lines = worthALine.map((request) => describeRequest(operation, request));
    return latest(lines, filter, 'This tab has made no such request since the page tools first used it.');
  },
};
