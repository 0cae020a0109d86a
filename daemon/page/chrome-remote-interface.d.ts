// The library's entry point can only dial a WebSocket. Its client class can be given another transport.
declare module 'chrome-remote-interface/lib/chrome.js' {
  import { EventEmitter } from 'node:events';

  export default class Chrome extends EventEmitter {
    constructor(options: { target: string; protocol: { domains: [] } }, notifier: EventEmitter);
    send(method: string, params?: object, sessionId?: string): Promise<unknown>;
    protected _ws: { send(message: string, sent: (error?: Error) => void): void };
    protected _connectToWebSocket(): Promise<void>;
    protected _handleMessage(message: unknown): void;
    protected _handleConnectionClose(): void;
  }
}
