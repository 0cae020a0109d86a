// What a page does through the browser, outside its DOM, is reported.
import { expect, test } from 'vitest';
import { useStage } from './stage.ts';

const stage = useStage();
const { open, run, refused, evaluate } = stage;

/** The clipboard and passkeys need a secure origin, which the Computer's own localhost is. */
async function openSecure(html) {
  await stage.session.files.write('index.html', html);
  const serve =
    'python3 -u -m http.server 0 --bind 127.0.0.1 >log 2>&1 & until grep -om1 "port [0-9]*" log; do sleep 0.05; done';
  const [, port] = /port (\d+)/.exec((await stage.session.shell.exec(serve)).output);
  await stage.session.page.navigate(`http://localhost:${port}/`);
}

test('print() gives a PDF, whose text can be read', async () => {
  await open('<title>Invoice 7</title><p>Total: 42 €</p><button onclick="print()">Print</button>');
  const { text, downloads } = await run('click', { name: 'Print' });
  expect([text, downloads]).toEqual([expect.stringContaining('asked to print'), ['downloads/Invoice 7.pdf']]);
  expect((await run('pdf', { read: downloads[0] })).text).toContain('Total: 42 €');
  expect((await run('pdf', { file: 'copy' })).downloads).toEqual(['downloads/copy.pdf']);
  await stage.session.files.write('fake.pdf', 'no PDF');
  expect((await refused('pdf', { read: 'fake.pdf' })).message).toContain("can't be read as a PDF");
});

test('a file that opens in a new tab is a success every time', async () => {
  stage.site.pages['/x.pdf'] = (_request, response) =>
    void response.writeHead(200, { 'content-type': 'application/pdf' }).end('%PDF-1.4');
  await open('<a href="/x.pdf" target="_blank">Report</a>');
  for (let round = 0; round < 12; round++)
    expect((await run('click', { name: 'Report' })).downloads).toEqual([
      expect.stringMatching(/^downloads\/x.*\.pdf$/),
    ]);
});

test('an error and a failed request are reported, and can be listed with their secrets masked', async () => {
  await open(`<script>console.log('ready', { token: 'abcdef123456' })</script>
    <button onclick="fetch('/gone?access_token=abcdef123456&page=2').then(() => { throw new Error('No record') })">Load</button>`);
  const { text } = await run('click', { name: 'Load' });
  expect(text).toContain('A request failed: GET "/gone?access_token=[hidden]&page=2" 404');
  expect(text).toContain('script failed: "Uncaught Error: No record"');
  const [messages, requests] = [
    (await run('console')).text,
    (await run('requests', { errors: true, filter: 'gone' })).text,
  ];
  expect(messages).toMatch(/^log "ready {token: \[hidden\]}".*No record/s);
  expect(requests).toBe('GET "/gone?access_token=[hidden]&page=2" 404');
  expect(messages).not.toContain('abcdef');
});

test('what a page copies is reported, and can be pasted in that session only', async () => {
  await openSecure(
    `<button onclick="navigator.clipboard.writeText('key-123')">Copy</button><input aria-label="Key">`,
  );
  expect((await run('click', { name: 'Copy' })).text).toContain('The page copied "key-123"');
  expect((await run('press', { name: 'Key', key: 'Control+v' })).text).toContain('= "key-123"');
  const { page } = await stage.computer.sessions.create({
    url: stage.site.url(stage.serve('<input aria-label="Key">')),
  });
  expect((await page.run({ action: 'press', name: 'Key', key: 'Control+v' })).text).not.toContain('key-123');
});

test('features that policy blocks are absent or reported, and no prompt takes the next click', async () => {
  await openSecure(`<input type="file" hidden onchange="document.title = this.files[0].name">
    <button onclick="window.showOpenFilePicker ? showOpenFilePicker() : this.previousElementSibling.click()">Attach</button>
    <button onclick="navigator.geolocation.getCurrentPosition(() => {})">Locate</button>
    <button onclick="navigator.credentials.create({ publicKey: { challenge: new Uint8Array(16), rp: { name: 'x' },
      user: { id: new Uint8Array(8), name: 'ada', displayName: 'Ada' }, pubKeyCredParams: [] } })">Passkey</button>`);
  expect(await evaluate("['serial', 'usb', 'hid', 'bluetooth'].filter((name) => name in navigator)")).toEqual(
    [],
  );
  expect((await run('click', { name: 'Passkey' })).text).toContain(
    'asks to create a passkey for "localhost"',
  );
  expect((await run('click', { name: 'Locate' })).text).toContain('was refused: "its location"');
  expect((await run('upload', { name: 'Attach', paths: ['index.html'] })).title).toBe('index.html');
});
