import { expect, test } from 'vitest';
import { answerInPage, answerOf, isGraphqlRead } from '../../daemon/agent/changes/answers.ts';
import { Tally } from '../../daemon/agent/changes/change-log.ts';
import { areRelated, Policy, Scope } from '../../daemon/agent/changes/policy.ts';

test.each([
  ['Pay the bill at https://www.bank.com/pay.', 'https://app.bank.com/x', true],
  ['Look on (github.com), please', 'wss://github.com/live', true],
  ['Use localhost:3000 now', 'http://localhost:3000/', true],
  ['Use http://wiki:8080/a', 'http://wiki:8080/', true],
  ['打开example.com并保存', 'https://example.com/', true],
  ['Use localhost:3000 now', 'http://localhost:3001/', false],
  ['Use bank.com', 'https://bank.com:8443/', false],
  ['Use bank.com', 'https://notbank.com/', false],
  ['Use wiki.corp.com', 'https://git.corp.com/', false],
  ['Write to ada.b@bank.com', 'https://bank.com/', false],
  ['Read https://a.com/?next=https://bank.com', 'https://bank.com/', false],
  ['Read https://bank.com@a.com/', 'https://bank.com/', false],
  ['Read pages on github.io', 'https://ada.github.io/', false],
])('the goal "%s" names %s: %s', (goal, url, named) => {
  const scope = new Scope();
  scope.addNamed(goal);
  expect(scope.includes(url)).toBe(named);
});

test('files, times and numbers in a goal leave the first site to be opened', () => {
  const scope = new Scope();
  scope.addNamed('At 10:30, put 3.50 from README.md and notes.txt, e.g. v1.2.3, on the site');
  expect(scope.isOpen).toBe(true);
});

test('the narrowest site of a policy decides, and an unknown one gets the strictest', () => {
  const policy = new Policy({
    '*': 'ask',
    'corp.com': 'allow',
    'pay.corp.com': 'refuse',
    'corp.com:8443': 'ask',
  });
  const urls = [
    'https://corp.com/',
    'https://a.pay.corp.com/',
    'https://corp.com:8443/',
    'https://else.com/',
    undefined,
  ];
  expect(urls.map((url) => policy.modeFor(url))).toEqual(['allow', 'refuse', 'ask', 'ask', 'refuse']);
  expect(new Policy({ 'corp.com': 'allow' }).modeFor(undefined)).toBeUndefined();
  expect(() => new Policy({ 'a b': 'ask' })).toThrow(/^changes: /);
  expect([
    areRelated('https://a.corp.com', 'https://b.corp.com'),
    areRelated('https://a.github.io', 'https://b.github.io'),
  ]).toEqual([true, false]);
});

test.each([
  [200, '{"id":7,"errors":[],"error":null}', 'answered'],
  [200, '{"rows":[{"error":"of a job in a list"}]}', 'answered'],
  [200, '{"ok":false}', 'refused'],
  [200, '{"data":null,"errors":[{"message":"Taken"}]}', 'refused'],
  [200, '{"data":{"create":{"userErrors":[{"message":"Taken"}]}}}', 'refused'],
  [200, '{"jsonrpc":"2.0","error":{"code":-1}}', 'refused'],
  [200, '{"status":"error"}', 'refused'],
  [422, '', 'refused'],
  [504, '', 'unknown'],
])('%i with %s is %s', (status, answer, outcome) => {
  expect(answerOf({ method: 'POST', status, answer }).outcome).toBe(outcome);
});

test('a page that answers a form can only make the outcome more cautious', () => {
  const outcomeOf = (line, fields = ['search']) =>
    answerInPage(200, [{ name: 'code', value: 'A7' }], [{ depth: 0, name: 'Code', ...line }], fields).outcome;
  expect(outcomeOf({ role: 'text' })).toBe('answered');
  expect(outcomeOf({ role: 'text' }, ['code'])).toBe('unknown');
  expect(outcomeOf({ role: 'alert' })).toBe('unknown');
  expect(outcomeOf({ role: 'textbox', state: 'invalid' })).toBe('refused');
});

test.each([
  [{ query: 'query Me { me }', variables: {} }, true],
  [[{ query: '{ a }' }, { query: 'mutation { b }' }], false],
  [{ query: '{ a }', name: 'A saved search' }, false],
  [{ query: 'cedar' }, false],
  [{ query: '{ a }', extensions: { persistedQuery: {} } }, false],
])('%j only reads: %s', (json, reads) => {
  const request = {
    method: 'POST',
    type: 'Fetch',
    url: 'https://a.com/api',
    body: Buffer.from(JSON.stringify(json)),
  };
  expect(isGraphqlRead(request)).toBe(reads);
});

test('a flood of changes hides no refusal', () => {
  const tally = new Tally();
  for (let n = 0; n < 5000; n++)
    tally.add({ method: 'POST', url: `https://a.com/${n}`, outcome: n === 4000 ? 'refused' : 'answered' });
  expect(tally.list().length).toBeLessThan(110);
  expect(tally.list().filter(({ outcome }) => outcome === 'refused')).toHaveLength(1);
  expect(tally.list().reduce((sum, { count = 1 }) => sum + count, 0)).toBe(5000);
});
