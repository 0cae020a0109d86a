// The part of noVNC that the element uses. The package ships no types.
declare module '@novnc/novnc' {
  /** What noVNC needs of a WebSocket. */
  export interface Channel {
    binaryType: string;
    protocol: string;
    readyState: number;
    onopen: (() => void) | null;
    onerror: (() => void) | null;
    onclose: ((event: { code?: number }) => void) | null;
    onmessage: ((event: MessageEvent) => void) | null;
    send(data: Uint8Array<ArrayBuffer>): void;
    close(): void;
  }

  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, channel: Channel);
    viewOnly: boolean;
    focusOnClick: boolean;
    scaleViewport: boolean;
    background: string;
    qualityLevel: number;
    sendKey(keysym: number, code: null, down: boolean): void;
    disconnect(): void;
  }
}
