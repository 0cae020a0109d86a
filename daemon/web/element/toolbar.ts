import type { LiveTab, ViewerMessage } from '../../contract/live.ts';
import { withScheme } from '../../contract/web-address.ts';
import { icon, iconButton, make } from './dom.ts';

/** The session's tabs and the active one's true address. It is outside the picture, where no page can draw. */
export class Toolbar {
  readonly element: HTMLElement;
  private readonly tabs = make('div', { className: 'tabs' });
  private readonly site = make('span', { className: 'site' });
  private readonly address = make('input', {
    ariaLabel: 'Address',
    spellcheck: false,
    autocapitalize: 'off',
  });
  private url = '';
  private layout = '';

  constructor(
    private readonly act: (message: ViewerMessage) => void,
    device: { showKeyboard(): void; paste(): void; toggleZoom(): void },
  ) {
    const onsubmit = (event: Event) => {
      event.preventDefault();
      const typed = this.address.value.trim();
      if (typed) act({ type: 'navigate', url: withScheme(typed) });
    };
    const openTab = () => {
      act({ type: 'open-tab', url: 'about:blank' });
      this.focus();
    };
    this.address.onfocus = () => this.address.select();
    this.address.onblur = () => this.showAddress();
    this.element = make(
      'div',
      { className: 'toolbar' },
      make('div', { className: 'strip' }, this.tabs, iconButton('plus', 'New tab', openTab)),
      make(
        'form',
        { onsubmit },
        iconButton('back', 'Back', () => act({ type: 'back' })),
        iconButton('forward', 'Forward', () => act({ type: 'forward' })),
        iconButton('reload', 'Reload', () => act({ type: 'reload' })),
        make('label', { className: 'address' }, this.site, this.address),
        iconButton('zoom', 'Zoom in or out', device.toggleZoom),
        iconButton('paste', 'Paste', device.paste),
        iconButton('keyboard', 'Show the keyboard', device.showKeyboard),
      ),
    );
    // The phone's keyboard stays open.
    this.element.querySelector('.paste')?.addEventListener('mousedown', (event) => event.preventDefault());
    this.element.part.add('toolbar');
  }

  focus(): void {
    this.address.focus();
  }

  show(tabs: LiveTab[], enabled: boolean): void {
    this.showTabs(tabs);
    const loading = tabs.some(({ active, loading }) => active && loading);
    Object.assign(this.address.form ?? {}, {
      className: loading ? 'loading' : '',
      ariaBusy: String(loading),
    });
    for (const button of this.element.querySelectorAll<HTMLButtonElement>('button:not(.zoom)'))
      button.disabled = !enabled;
    this.address.readOnly = !enabled;
    this.url = tabs.find((tab) => tab.active)?.url ?? '';
    if (!enabled || !this.address.matches(':focus')) this.showAddress();

    // The host stands apart, so that a long or crafted address can't push it out of sight.
    const { protocol = '', host = '' } = URL.canParse(this.url) ? new URL(this.url) : {};
    const mark = { 'https:': icon('lock'), 'http:': make('em', {}, 'Not secure') }[protocol];
    this.site.replaceChildren(...(mark ? [mark, make('span', {}, make('bdi', {}, host))] : []));
  }

  /** A button that is replaced under the pointer loses its click, so a new title only changes text. */
  private showTabs(tabs: LiveTab[]): void {
    const layout = JSON.stringify(tabs.map(({ id, active }) => [id, active]));
    if (layout !== this.layout) {
      this.tabs.replaceChildren(...tabs.map((tab) => this.tab(tab, tabs.length > 1)));
      const active = this.tabs.querySelector<HTMLElement>('.active');
      if (active)
        this.tabs.scrollLeft =
          active.offsetLeft - this.tabs.offsetLeft - (this.tabs.clientWidth - active.offsetWidth) / 2;
    }
    this.layout = layout;
    for (const [index, { url, title }] of tabs.entries()) {
      const name = url === 'about:blank' && (!title || title === url) ? 'New tab' : title || url;
      const [button, close] = this.tabs.children[index]?.querySelectorAll('button') ?? [];
      if (button?.firstChild) button.title = button.firstChild.nodeValue = name;
      if (close) close.title = close.ariaLabel = `Close ${name}`;
    }
  }

  private showAddress(): void {
    this.address.value = this.url === 'about:blank' ? '' : this.url;
  }

  private tab({ id, active }: LiveTab, closable: boolean): HTMLElement {
    const onclick = () => this.act({ type: 'activate-tab', id });
    return make(
      'div',
      { className: active ? 'tab active' : 'tab' },
      make('button', { ariaCurrent: String(active), onclick }, ' '),
      ...(closable ? [iconButton('close', 'Close', () => this.act({ type: 'close-tab', id }))] : []),
    );
  }
}
