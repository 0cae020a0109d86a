import { Cron } from 'croner';
import cronstrue from 'cronstrue';
import { ConiferError } from '../contract/errors.ts';
import type { Schedule } from '../contract/runs.ts';

const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const TIME =
  /\b(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m\b\.?|\b(\d\d?)[:.](\d\d)\b|(?<=\bat )(\d\d?)\b|\b(noon|midnight)\b/g;
const FILLER = /\b(every|each|at|on|the|of|and|day|daily|night|nightly|o'clock)\b|,/g;

const unclear = (text: string, why = '') =>
  new ConiferError(
    'invalid-field',
    `"${text}" is no time that Conifer can follow. ${why || 'Write words such as "every day at 09:00", "weekdays at 7:30", "Monday and Friday at 6pm", "the 1st of each month at 02:00" or "every 15 minutes", or a cron line such as "0 2 * * *".'}`,
  );

/** A cron line as it is, and words as one. */
export function cronOf(text: string): string {
  if (
    /^(@\w+|[\d*?][^\s:]*( +[^\s:]+){4,6}|\d{4}-\d\d-\d\dT\S+)$/.test(text) &&
    !/[a-z]{4}|\bat\b|[ap]m\b/i.test(text.replace(/^@\w+/, ''))
  )
    return text;
  const words = text.toLowerCase().replace(/\s+/g, ' ');
  const [, count = '1', unit] =
    /^(?:every|each) (?:(\d+) )?(minute|hour)s?$/.exec(words.replace(/^hourly$/, 'every hour')) ?? [];
  if (unit) {
    const whole = unit === 'minute' ? 60 : 24;
    if (whole % Number(count) !== 0) throw unclear(text, `Choose a number that ${whole} can be divided by.`);
    if (Number(count) === whole) return unit === 'minute' ? '0 * * * *' : '0 0 * * *';
    const step = count === '1' ? '*' : `*/${count}`;
    return unit === 'minute' ? `${step} * * * *` : `0 ${step} * * *`;
  }

  const times = [...words.matchAll(TIME)].map(
    ([, halfHour, halfMinute, half, fullHour, fullMinute, bare, word]) => {
      if (Number(halfHour) > 12) throw unclear(text);
      const hour = half
        ? (Number(halfHour) % 12) + (half === 'p' ? 12 : 0)
        : Number(fullHour ?? bare ?? (word === 'noon' ? 12 : 0));
      return { hour, minute: Number(halfMinute ?? fullMinute ?? 0) };
    },
  );
  if (!times[0] || times.some(({ hour, minute }) => hour > 23 || minute > 59)) throw unclear(text);
  const { minute } = times[0];
  if (times.some((time) => time.minute !== minute))
    throw unclear(text, 'The times of one schedule have the same minute. Make a schedule for each.');

  const rest = words
    .replace(TIME, ' ')
    .replace(FILLER, ' ')
    .replace(/\s*(-|\bto\b)\s*/g, '-')
    .trim();
  const isMonthly = /\bmonth(ly)?\b/.test(rest);
  const dayOf = (name = '') => (name.length < 3 ? -1 : DAYS.findIndex((day) => `${day}s`.startsWith(name)));
  const days = (rest.replace(/\bmonth(ly)?\b/, '').match(/\S+/g) ?? []).map((word) => {
    const [from, to] = word.split('-').map(dayOf);
    if (isMonthly && /^(first|last|\d\d?(st|nd|rd|th)?)$/.test(word))
      return word === 'last' ? 'L' : Number.parseInt(word, 10) || 1;
    if (isMonthly) throw unclear(text);
    if (/^(week|work)days?$/.test(word)) return '1-5';
    if (/^weekends?$/.test(word)) return '0,6';
    if (from === -1 || to === -1) throw unclear(text);
    return to === undefined ? from : `${from}-${to || 7}`;
  });
  if (isMonthly && !days.length) throw unclear(text, 'Say which day of the month, such as "the 1st".');
  const [ofMonth, ofWeek] = isMonthly ? [days.join(), '*'] : ['*', days.join() || '*'];
  return `${minute} ${[...new Set(times.map(({ hour }) => hour))].join()} ${ofMonth} * ${ofWeek}`;
}

export function nextTime(
  { cron, time_zone }: Pick<Schedule, 'cron' | 'time_zone'>,
  after: Date,
): string | null {
  const fields = cron.split(/\s+/);
  const [ofMonth = '', , ofWeek = ''] = fields.slice(fields.length > 5 ? 3 : 2);
  // As in crontab: either day will do, unless one of the two fields begins with a star.
  const domAndDow = ofMonth.startsWith('*') || ofWeek.startsWith('*');
  try {
    const job = new Cron(cron, { timezone: time_zone, fixedTimeRule: 'no-wildcard', domAndDow });
    return job.nextRun(after)?.toISOString() ?? null;
  } catch {
    throw unclear(
      cron,
      'A cron line has a minute (0-59), an hour (0-23), a day (1-31), a month (1-12) and a weekday (0-7).',
    );
  }
}

export function inWords(cron: string): string {
  try {
    return cronstrue.toString(cron, { use24HourTimeFormat: true, verbose: true });
  } catch {
    return cron;
  }
}
