import { iconButton, make } from './dom.ts';

const BRIEF_MS = 8000;

/** One line over the picture: what went wrong, or what needs a click of the person's own. */
export class Notice {
  readonly element = make('div', { className: 'notice', role: 'status', hidden: true });

  private timer?: number;

  constructor(private readonly dismissed: () => void) {}

  showBriefly(text: string): void {
    this.show(text);
    this.timer = setTimeout(() => this.hide(), BRIEF_MS);
  }

  show(text: string, action?: { label: string; run(): void; decline?(): void }): void {
    clearTimeout(this.timer);
    const close = () => {
      this.hide();
      this.dismissed();
    };
    const dismiss = () => {
      close();
      action?.decline?.();
    };
    const onclick = () => {
      close();
      action?.run();
    };
    this.element.replaceChildren(
      make('span', {}, text),
      ...(action ? [make('button', { className: 'action', onclick }, action.label)] : []),
      iconButton('close', 'Dismiss', dismiss),
    );
    this.element.hidden = false;
  }

  hide(): void {
    this.element.hidden = true;
  }
}
