import { once } from 'node:events';
import { WebSocket } from 'ws';

// biome-ignore lint/suspicious/noExplicitAny: CDP's results are read loosely here
type Result = any;

/** The barest CDP client, attached to the first page, so that a figure is the server's and not a library's. */
export async function attach(url: string) {
  const socket = new WebSocket(url, { perMessageDeflate: false });
  const waiting = new Map<number, (reply: Result) => void>();
  let last = 0;
  socket.on('message', (data) => {
    const reply = JSON.parse(String(data));
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  });
  const call = (method: string, params: object, sessionId?: string) =>
    new Promise<Result>((resolve, reject) => {
      waiting.set(++last, ({ result, error }) =>
        error ? reject(new Error(error.message)) : resolve(result),
      );
      socket.send(JSON.stringify({ id: last, method, params, sessionId }));
    });
  await once(socket, 'open');
  const { targetInfos } = await call('Target.getTargets', {});
  const { targetId } = targetInfos.find(({ type }: Result) => type === 'page');
  const { sessionId } = await call('Target.attachToTarget', { targetId, flatten: true });
  return {
    send: (method: string, params: object = {}) => call(method, params, sessionId),
    async evaluate(expression: string) {
      return (await call('Runtime.evaluate', { expression, awaitPromise: true }, sessionId)).result.value;
    },
    close: () => socket.close(),
  };
}
