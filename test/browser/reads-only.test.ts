import { expect, test } from 'vitest';
import { readsOnly } from '../../daemon/browser/gateway/reads-only.ts';

test.each([
  'document.title',
  "() => [...document.querySelectorAll('a')].map(({ href }) => href).filter(Boolean)",
  'function () { const seen = []; for (const link of document.links) seen.push(link.href); return seen }',
  "async () => { while (!document.querySelector('.in')) await new Promise((go) => setTimeout(go, 50)) }",
  'new Promise((resolve) => new MutationObserver(() => resolve()).observe(document, { subtree: true }))',
])('only reads or waits: %s', (source) => expect(readsOnly(source)).toBe(true));

test.each([
  "location = '/'",
  "location.replace('/')",
  "document.body.style.color = 'red'",
  'delete document.body.dataset.open',
  'field.valueAsNumber++',
  "[document.title] = ['x']",
  "document.body['remove']()",
  'setTimeout(save)',
  "setTimeout('save()')",
  'Promise.all([]).then(app.save)',
  "() => { const { alert } = window; alert('x') }",
  "addEventListener('click', (event) => event.preventDefault())",
  "fetch('/delete')",
  'not a script',
])('may change something: %s', (source) => expect(readsOnly(source)).toBe(false));
