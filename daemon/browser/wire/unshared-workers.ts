/**
 * A shared worker serves other sessions too, so nothing that it sends can be put down to one. In its place a page
 * gets a worker of its own that is spoken to in the same way. It runs in pages and in workers.
 */
export const UNSHARED_WORKERS = `(() => {
  const CONNECT = 'conifer-connect';
  if (!globalThis.document) {
    globalThis.onconnect ??= null;
    return addEventListener('message', (message) => {
      if (message.data !== CONNECT) return;
      message.stopImmediatePropagation();
      const event = new MessageEvent('connect', { ports: [...message.ports], source: message.ports[0] });
      globalThis.onconnect?.(event);
      dispatchEvent(event);
    });
  }
  if (!globalThis.SharedWorker) return;
  const workers = new Map();
  globalThis.SharedWorker = class SharedWorker extends EventTarget {
    constructor(url, options) {
      super();
      const settings = typeof options === 'string' ? { name: options } : options;
      const key = url + ' ' + settings?.name;
      if (!workers.has(key)) workers.set(key, new Worker(url, settings));
      const { port1, port2 } = new MessageChannel();
      this.port = port1;
      workers.get(key).postMessage(CONNECT, [port2]);
    }
  };
})()`;
