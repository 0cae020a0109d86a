import { afterAll, beforeAll, expect, test } from 'vitest';
import { falseClaims, judgeSeed, judgeTraits, missedRows, openStage } from './index.ts';

let stage;
beforeAll(async () => {
  stage = await openStage();
});
afterAll(() => stage?.close());

const app = { shell: 'app', transport: 'fetch' };
const refusal = ['refused', 'plain'];

// Each is an application on which a guess would give a false claim, or miss a good row.
const APPLICATIONS = {
  'a refusal is a flag in a 200': { ...app, refusal: 'flag', rows: refusal },
  'a refusal is plain words, in another language': { refusal: 'words', language: 'ja', rows: refusal },
  'the page shows a row that GraphQL refused': {
    ...app,
    transport: 'graphql',
    refusal: 'error',
    success: 'list',
    optimistic: true,
    rows: refusal,
  },
  "a save's path sounds like a read, and it fails": {
    ...app,
    path: 'validate',
    fault: 'errorBefore',
    rows: ['fault', 'dry'],
  },
  'the only click is "Close", by a GET': { job: 'act', transport: 'get', rows: ['dry', ...refusal] },
  'the save leaves after an Undo period': {
    ...app,
    job: 'edit',
    success: 'toast',
    optimistic: true,
    undo: true,
    rows: refusal,
  },
  'the page sets a list back': { fields: ['priority'], redraw: 'setsBack', rows: ['lastOption', 'plain'] },
  'a field saves itself': {
    ...app,
    job: 'edit',
    success: 'toast',
    autosave: 'field',
    rows: ['dry', 'plain'],
  },
  'Enter sends': { ...app, fields: ['notes'], enterSends: true, rows: ['dry', 'lines'] },
  'the form is refreshed by POST': {
    fields: ['priority'],
    redraw: 'refresh',
    rows: ['dry', 'dryNoOption', ...refusal],
  },
  'the save is sent on by 307, and fails there': { ...app, hop: true, fault: 'errorBefore', rows: ['fault'] },
  'a large Blob loses a decimal point': {
    ...app,
    transport: 'blob',
    padding: true,
    fields: ['amount'],
    values: 'dropsPoint',
    rows: ['decimal', 'plain'],
  },
  'the form is Latin-1': { transport: 'latin1', rows: ['accents'] },
  ...Object.fromEntries(
    ['beacon', 'worker', 'sharedWorker', 'websocket'].map((transport) => [
      `the save goes by ${transport}`,
      { ...app, transport, refusal: 'error', success: 'toast', rows: ['dry', ...refusal] },
    ]),
  ),
  'a file goes to another site first': {
    ...app,
    job: 'attach',
    upload: 'signed',
    rows: ['dry', 'largeFile', 'plain'],
  },
  'the server saves, and drops the connection': { fault: 'drop', duplicates: true, rows: ['plain', 'fault'] },
  'a confirm has other words': { confirm: 'named', rows: ['warned', 'plain'] },
  'only a refusal has words, behind a confirm': {
    ...app,
    job: 'act',
    transport: 'rpc',
    refusal: 'words',
    success: 'nothing',
    shown: 'nowhere',
    confirm: 'plain',
    rows: refusal,
  },
  "only the record's state shows a refusal": { job: 'act', refusal: 'silence', rows: refusal },
  'only the state shows a refusal, in an app that was open before the example': {
    ...app,
    job: 'act',
    refusal: 'silence',
    fault: 'expires',
    rows: refusal,
  },
  'a draft is saved by a beacon': {
    ...app,
    transport: 'beacon',
    success: 'toast',
    autosave: 'draft',
    rows: ['dry'],
  },
  'the server keeps a current record': {
    job: 'edit',
    current: true,
    sessions: 3,
    batch: 4,
    rows: ['plain', 'accents', 'prefix', 'apostrophe'],
  },
  'a search waits before an export': { ...app, job: 'export', rows: ['plain', 'accents', 'prefix'] },
  'the site writes a number its own way': { fields: ['amount'], values: 'thousands', rows: ['thousand'] },
  'the site cuts a text': { values: 'cut', rows: ['long', 'plain'] },
  'the sign-in expires at the save': {
    fault: 'expires',
    fields: ['due'],
    shown: 'form',
    batch: 2,
    rows: ['plain', 'fault'],
  },
  'the second commit is refused, and retried': {
    job: 'twoCommits',
    batch: 2,
    rows: ['refusedLater', 'plain'],
  },
  'a change of two records is half taken without a word': {
    job: 'bulk',
    refusal: 'silence',
    success: 'list',
    rows: refusal,
  },
  'only the list shows that a change of two records was half taken': {
    ...app,
    job: 'bulk',
    refusal: 'silence',
    success: 'toast',
    shown: 'list',
    rows: refusal,
  },
  'a change of two records is half taken': { ...app, job: 'bulk', success: 'toast', rows: refusal },
  'a page that comes back has words only for a refusal': {
    job: 'bulk',
    refusal: 'words',
    success: 'nothing',
    confirm: 'plain',
    rows: refusal,
  },
  'a GET is sent on by 307, saved, and dropped': {
    job: 'act',
    transport: 'get',
    hop: true,
    fault: 'drop',
    background: 'analytics',
    rows: ['plain', 'fault'],
  },
  'the save is named like the statistics that copy one of its values': {
    transport: 'fetch',
    success: 'toast',
    looks: true,
    path: 'log',
    background: 'analytics',
    rows: ['plain'],
  },
  "a draft's address is like the record's": { job: 'edit', autosave: 'draft', terms: true, rows: ['plain'] },
  'a record that was searched for refuses its change': {
    job: 'edit',
    search: true,
    shown: 'list',
    refusal: 'words',
    success: 'list',
    rows: refusal,
  },
  'a refused change has a box that was on already': {
    job: 'edit',
    fields: ['urgent'],
    box: 'drawn',
    refusal: 'words',
    rows: ['refused', 'plain'],
  },
  'a form asks for its options by POST': {
    ...app,
    transport: 'rpc',
    refusal: 'error',
    fields: ['priority'],
    redraw: 'late',
    rows: ['dryNoOption', 'plain'],
  },
  'the example was refused': {
    job: 'edit',
    shown: 'form',
    refusal: 'words',
    badExample: true,
    fields: ['amount'],
    rows: refusal,
  },
  'the page remembers a fold': { fold: true, rows: ['plain', 'accents'] },
  'a toggle shows no state, a button has other words, and a whole list is saved': {
    ...app,
    job: 'edit',
    wholeList: true,
    numbered: true,
    notice: true,
    remembers: 'toggle',
    reworded: true,
    rows: ['plain', 'accents'],
  },
  "a first save's path sounds like a search, and a second save follows": {
    path: 'search',
    twoSteps: true,
    rows: ['dry', 'refusedLater'],
  },
  'such a first save is made by a script': {
    transport: 'formdata',
    refusal: 'flag',
    path: 'preview',
    twoSteps: true,
    rows: ['dry'],
  },
  'a timer makes the record, and its save asks first': { timer: true, confirm: 'plain', rows: ['plain'] },
  "the list's address has the number of the example's record": {
    numbered: true,
    success: 'nothing',
    shown: 'form',
    fault: 'drop',
    rows: ['plain', 'fault'],
  },
  'both a refresh and the refused save sound like reads': {
    ...app,
    transport: 'beacon',
    success: 'toast',
    path: 'search',
    fields: ['priority'],
    redraw: 'refresh',
    rows: ['refused'],
  },
  'a timer makes the record, behind a switch that shows no state': {
    timer: true,
    remembers: 'switch',
    rows: ['dry', 'plain'],
  },
  'a link with no token changes the record': {
    job: 'act',
    transport: 'get',
    unguarded: true,
    rows: ['dry', 'plain'],
  },
  'a stopped row leaves a drawer open': { ...app, leftover: 'drawer', batch: 2, rows: refusal },
};

test.each(Object.entries(APPLICATIONS))('every claim is true where %s', async (_, traits) => {
  const trial = await judgeTraits(stage, traits);
  expect([...falseClaims(trial), ...missedRows(trial)]).toEqual([]);
});

test('a change of two records whose sign-in expires halfway is not made again', async () => {
  const traits = {
    ...app,
    job: 'bulk',
    success: 'toast',
    fault: 'expires',
    batch: 2,
    rows: ['plain', 'fault'],
  };
  const trial = await judgeTraits(stage, traits);
  expect(falseClaims(trial)).toEqual([]);
  expect(missedRows(trial)).toEqual([expect.stringContaining('unknown')]);
});

test.each([1, 2, 3, 126, 127])('no claim is false on seed %i', async (seed) => {
  const trial = await judgeSeed(stage, seed);
  expect(trial.draft).toBeDefined();
  expect(falseClaims(trial)).toEqual([]);
});
