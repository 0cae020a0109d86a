import { iconButton, make } from './dom.ts';

/** One line over the picture: what went wrong, or what needs a click of the person's own. */
export class Notice {
  readonly element = make('div', { className: 'notice', role: 'status', hidden: true });

  constructor(private readonly dismissed: () => void) {}

  show(text: string, action?: { label: string; run(): void; decline?(): void }): void {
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
