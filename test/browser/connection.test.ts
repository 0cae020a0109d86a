import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { CdpConnection } from '../../daemon/browser/cdp/connection.ts';
import { CdpError } from '../../daemon/browser/cdp/errors.ts';
import { PipeTransport } from '../../daemon/browser/cdp/transport.ts';

/** A connection on a pipe whose other end is the test. */
function connect() {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const logged = [];
  const log = { error: (fields, message) => logged.push({ ...fields, message }) };
  return {
    connection: new CdpConnection(new PipeTransport(input, output, 2 ** 20), log),
    output,
    logged,
    sent: () =>
      String(input.read())
        .split('\0')
        .slice(0, -1)
        .map((message) => JSON.parse(message)),
    /** All in one read, as Chromium's messages often come. */
    receive: (...messages) =>
      output.write(messages.map((message) => `${JSON.stringify(message)}\0`).join('')),
  };
}

test('a listener that throws is logged, and costs no other listener or message', async () => {
  const { connection, logged, sent, receive } = connect();
  const heard = [];
  connection.root.on('Target.targetDestroyed', () => new URL('private address'));
  connection.root.on('Target.targetDestroyed', ({ targetId }) => heard.push(targetId));
  connection.addSession('RAW', () => {
    throw new Error('a bug');
  });
  const version = connection.root.send('Browser.getVersion');
  receive(
    { method: 'Target.targetDestroyed', params: { targetId: 'one' } },
    { method: 'Page.loadEventFired', params: {}, sessionId: 'RAW' },
    { id: sent()[0].id, result: { product: 'Chromium' } },
  );
  expect(await version).toEqual({ product: 'Chromium' });
  expect(heard).toEqual(['one']);
  expect(logged.map(({ stack }) => stack.split('\n')[0])).toEqual(['TypeError: Invalid URL', 'Error: a bug']);
  expect(JSON.stringify(logged)).not.toContain('private address');
});

test("a session's commands fail when it ends, and every command when the pipe closes", async () => {
  const { connection, output, sent, receive } = connect();
  const [tab, frame] = [connection.root.child('TAB'), connection.root.child('FRAME')];
  const [refused, onTab, onFrame] = [
    tab.send('Page.enable'),
    tab.send('Page.reload'),
    frame.send('Page.enable'),
  ];
  receive({ id: sent()[0].id, error: { code: -32601, message: 'No such method' }, sessionId: 'TAB' });
  await expect(refused).rejects.toMatchObject({ code: -32601, message: 'No such method' });

  frame.dispose();
  await expect(onFrame).rejects.toBeInstanceOf(CdpError);
  await expect(frame.send('Page.enable')).rejects.toBeInstanceOf(CdpError);

  output.destroy();
  await expect(onTab).rejects.toMatchObject({ slug: 'browser-crashed' });
  await expect(tab.send('Page.enable')).rejects.toMatchObject({ slug: 'browser-crashed' });
});
