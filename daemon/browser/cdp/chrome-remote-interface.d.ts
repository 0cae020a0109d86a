// The parts of the library's client class that `commands.ts` uses. Those with an underscore are not
// public, so package.json pins the library's version.
declare module 'chrome-remote-interface/lib/chrome.js' {
  import { EventEmitter } from 'node:events';

  export default class Chrome extends EventEmitter {
    send(method: string, params?: unknown, sessionId?: string): Promise<unknown>;
    protected _ws: { send(message: string, sent: () => void): void };
    protected _nextCommandId: number;
    protected _start(): void;
    protected _handleMessage(message: unknown): void;
  }
}
