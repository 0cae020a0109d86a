import { expect, test } from 'vitest';
import { cronOf, nextTime } from '../../daemon/runs/schedule-times.ts';

function timesOf(cron, from, count) {
  const times = [new Date(from)];
  while (times.length <= count)
    times.push(new Date(nextTime({ cron, time_zone: 'Europe/Berlin' }, times.at(-1))));
  return times.slice(1).map((time) => time.toLocaleString('sv', { timeZone: 'Europe/Berlin' }).slice(5, 16));
}

test('across a change of summer time, each fixed time comes once a day', () => {
  expect(timesOf('30 2 * * *', '2027-03-26T12:00Z', 3)).toEqual([
    '03-27 02:30',
    '03-28 03:00',
    '03-29 02:30',
  ]);
  expect(timesOf('30 2 * * *', '2027-10-29T12:00Z', 3)).toEqual([
    '10-30 02:30',
    '10-31 02:30',
    '11-01 02:30',
  ]);
  expect(timesOf('30 2,14 * * *', '2027-03-27T20:00Z', 2)).toEqual(['03-28 03:00', '03-28 14:30']);
  expect(timesOf('30 2,14 * * *', '2027-10-30T20:00Z', 2)).toEqual(['10-31 02:30', '10-31 14:30']);
});

test('days of the month and of the week combine as in crontab', () => {
  expect(timesOf('30 2 */1 * MON', '2027-01-01T12:00Z', 2)).toEqual(['01-04 02:30', '01-11 02:30']);
  expect(timesOf('0 30 2 */2 * MON', '2027-01-01T12:00Z', 2)).toEqual(['01-11 02:30', '01-25 02:30']);
  expect(timesOf('30 2 5 * MON', '2027-01-01T12:00Z', 2)).toEqual(['01-04 02:30', '01-05 02:30']);
});

test.each(
  Object.entries({
    '09:00': '0 9 * * *',
    'every day at 9': '0 9 * * *',
    'Every night at midnight': '0 0 * * *',
    'weekdays at 7:30': '30 7 * * 1-5',
    'Monday and Friday at 6pm': '0 18 * * 1,5',
    'on Tuesdays at 12:15 a.m.': '15 0 * * 2',
    'mon to sun at 8:00 and 17:00': '0 8,17 * * 1-7',
    'the 1st of each month at 02:00': '0 2 1 * *',
    'last day of the month at noon': '0 12 L * *',
    'every 15 minutes': '*/15 * * * *',
    'every 6 hours': '0 */6 * * *',
    hourly: '0 * * * *',
    '0 2 * JAN MON-FRI': '0 2 * JAN MON-FRI',
    '@daily': '@daily',
  }),
)('"%s" is %s', (words, cron) => {
  expect(cronOf(words)).toBe(cron);
});

test.each([
  'every 7 minutes',
  '25:00',
  'monthly at 9',
  'every other day at 9',
  'first Monday of the month at 9',
  'every 2 days at 9',
  '8:00 and 17:30',
  'Mondays',
])('"%s" is refused rather than misread', (words) => {
  expect(() => cronOf(words)).toThrow('is no time that Conifer can follow');
});
