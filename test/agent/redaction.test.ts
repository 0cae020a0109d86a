import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SessionSecrets } from '../../daemon/access/secrets.ts';

function holding(secrets) {
  const held = new SessionSecrets();
  held.add(secrets);
  return held;
}

const json = (text) => JSON.stringify(text).slice(1, -1);
const form = (text) => new URLSearchParams({ v: text }).toString().slice(2);
const encodings = {
  raw: (text) => text,
  json,
  'json twice': (text) => json(json(text)),
  'ASCII json': (text) =>
    json(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  url: encodeURIComponent,
  'url in lower case': (text) => encodeURIComponent(text).replace(/%../g, (code) => code.toLowerCase()),
  'url twice': (text) => encodeURIComponent(encodeURIComponent(text)),
  'json in a url': (text) => encodeURIComponent(json(text)),
  form,
  'form in a url': (text) => encodeURIComponent(form(text)),
  html: (text) => text.replaceAll('&', '&amp;').replaceAll('"', '&quot;').replaceAll("'", '&#39;'),
  'collapsed space': (text) => text.replace(/\s+/g, ' '),
};

test.each(Object.entries(encodings))('a secret is redacted when written as %s', (_, encode) => {
  const character = fc.constantFrom(...'aZ9 "\'\\/&%+=?#@$.*[](){}|^<>-_\té€😀');
  fc.assert(
    fc.property(fc.string({ unit: character, maxLength: 24 }), (middle) => {
      const value = `k${middle}q`;
      const { redact } = holding({ PW: value });
      expect(redact(`before ${encode(value)} after`)).toBe('before {{secret:PW}} after');
    }),
    { seed: 5, numRuns: 100, examples: [['p@ss "w0rd"/42']] },
  );
});

test('secrets that overlap or hold one another leave nothing', () => {
  const { redact } = holding({ SHORT: 'abcd', LONG: 'abcdefgh', NEXT: 'ghijkl' });
  expect(redact('abcdefgh abcd abcdefghijkl')).toBe(
    '{{secret:LONG}} {{secret:SHORT}} {{secret:LONG}}{{secret:NEXT}}',
  );
});

test('redacting twice changes nothing, also when the secret is a word of its placeholder', () => {
  const { redact } = holding({ WORD: 'secret' });
  expect(redact(redact('a secret'))).toBe('a {{secret:WORD}}');
});

test('a replaced secret stays hidden', () => {
  const secrets = holding({ PW: 'old-value' });
  secrets.add({ PW: 'new-value' });
  expect(secrets.redact('old-value new-value')).toBe('[hidden] {{secret:PW}}');
});

test('the longest secret is redacted whole', () => {
  const value = Array.from({ length: 5000 }, (_, index) => `${index}/"`).join('');
  expect(holding({ KEY: value }).redact(`<${json(value)}>`)).toBe('<{{secret:KEY}}>');
});

test('a bound secret is revealed to its origin alone', () => {
  const { reveal } = holding({ PW: { value: '$& $1', origins: ['HTTPS://Bank.example:443/login'] } });
  expect(reveal('{{secret:PW}}', 'https://bank.example')).toBe('$& $1');
  for (const origin of ['http://bank.example', 'https://bank.example.net', 'https://a.bank.example', 'null'])
    expect(() => reveal('{{secret:PW}}', origin)).toThrow('is for https://bank.example only');
  expect(() => reveal('{{secret:OTHER}}', 'https://bank.example')).toThrow('no secret OTHER');
});
