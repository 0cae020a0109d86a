import type { PhoneAnswer, PhoneState } from '../../contract/live.ts';
import { make } from './dom.ts';

const LEAVING = 'Leave this page? What you entered may be lost.';

/** A page's dialog or open list, drawn at the phone's own size. */
export class Sheet {
  readonly element = make('div', { className: 'sheet', hidden: true });
  private shown = '';

  constructor(private readonly send: (answer: PhoneAnswer) => void) {}

  show({ question, list }: Partial<PhoneState>): void {
    const content = JSON.stringify(question ?? list) ?? '';
    if (content === this.shown) return;
    this.shown = content;
    const parts = question ? this.ask(question) : list && this.offer(list);
    const label = question ? 'The page asks' : 'Choose';
    this.element.replaceChildren(make('div', { role: 'dialog', ariaLabel: label }, ...(parts ?? [])));
    this.element.hidden = !parts;
    const chosen = this.element.querySelector<HTMLElement>('[aria-selected="true"]');
    chosen?.parentElement?.scrollTo(0, chosen.offsetTop - chosen.parentElement.clientHeight / 2);
  }

  private ask({ kind, text, value }: NonNullable<PhoneState['question']>): HTMLElement[] {
    const field = make('input', {
      value,
      ariaLabel: 'Answer',
      autocapitalize: 'off',
      hidden: kind !== 'prompt',
    });
    const onclick = () => this.answer({ accept: true, text: field.value });
    const accept = make('button', { className: 'action', onclick }, kind === 'beforeunload' ? 'Leave' : 'OK');
    const buttons = kind === 'alert' ? [accept] : [this.cancel(), accept];
    return [make('p', {}, kind === 'beforeunload' ? LEAVING : text), field, make('footer', {}, ...buttons)];
  }

  private offer(list: NonNullable<PhoneState['list']>): HTMLElement[] {
    const options = list.map(({ label, selected, disabled }, index) => {
      const onclick = () => this.answer({ accept: true, index });
      return make('button', { role: 'option', ariaSelected: String(selected), disabled, onclick }, label);
    });
    return [make('div', { role: 'listbox' }, ...options), make('footer', {}, this.cancel())];
  }

  private cancel(): HTMLElement {
    return make('button', { onclick: () => this.answer({ accept: false }) }, 'Cancel');
  }

  private answer(answer: Omit<PhoneAnswer, 'type'>): void {
    this.show({});
    this.send({ type: 'answer', ...answer });
  }
}
