import { EventEmitter } from 'node:events';

const KEPT = 20;

/** What the browser did for a window outside its pages, kept until whoever drives the window next asks. */
export class Notices extends EventEmitter<{ posted: [] }> {
  private lines: string[] = [];

  get any(): boolean {
    return this.lines.length > 0;
  }

  post(text: string): void {
    this.lines = [...this.lines.filter((line) => line !== text), text].slice(-KEPT);
    this.emit('posted');
  }

  take(): string[] {
    return this.lines.splice(0);
  }
}
