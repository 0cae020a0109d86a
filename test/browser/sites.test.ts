import { expect, test } from 'vitest';
import { Sites } from '../../daemon/browser/sites.ts';

test.for([
  ['example.com', 'https://example.com/a', true],
  ['example.com', 'http://www.example.com:8080/', true],
  [' Example.COM. ', 'https://EXAMPLE.com./', true],
  ['bücher.example', 'https://xn--bcher-kva.example/', true],
  ['example.com', 'blob:https://example.com/1', true],
  ['example.com', 'https://badexample.com/', false],
  ['example.com', 'https://example.com.evil.test/', false],
  ['example.com', 'https://example.com@evil.test/', false],
  ['example.com', 'https://evil.test\\@example.com/', false],
  ['example.com', 'blob:https://evil.test/1', false],
  ['*.example.com', 'https://a.example.com/', true],
  ['*.example.com', 'https://example.com/', false],
  ['example.com:443', 'https://example.com/', true],
  ['example.com:80', 'https://example.com/', false],
  ['https://example.com/', 'https://example.com/', true],
  ['https://example.com', 'http://example.com/', false],
  ['https://example.com', 'https://example.com:8443/', false],
  ['[::1]:3000', 'http://[::1]:3000/', true],
])('the site %j and the address %s: %s', ([site, address, allowed]) => {
  expect(new Sites([site]).allows(address)).toBe(allowed);
});

test.for(['', '*', 'a b', 'example.com/path', 'ftp://example.com', 'example.com:99999'])(
  '%j is no site',
  (entry) => {
    expect(() => new Sites([entry])).toThrow('is not a site');
  },
);
