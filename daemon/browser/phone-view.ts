import type { FieldBox, PhoneAnswer, PhoneState } from '../contract/live.ts';
import { inFrames, inMainFrame } from './in-frames.ts';
import type { Tab } from './tab.ts';
import type { Window } from './window.ts';

const FOCUSED = `let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  const list = focused?.matches('select:open') && getComputedStyle(focused).appearance !== 'base-select' && focused;`;

/** A frame may hold a field too. */
const LOOK = `(() => {
  ${FOCUSED}
  const all = (root) => [...root.querySelectorAll('*')].flatMap((each) => (each.shadowRoot ? [each, ...all(each.shadowRoot)] : each));
  const { scale, offsetLeft, offsetTop } = visualViewport;
  const boxes = (self === top ? all(document) : [])
    .filter((each) => each.matches(':read-write, iframe') && each.checkVisibility())
    .slice(0, 100)
    .map((each) => each.getBoundingClientRect())
    .map(({ x, y, width, height }) => [x - offsetLeft, y - offsetTop, width, height].map((length) => Math.round(length * scale)));
  const options = list ? [...list.options].slice(0, 2000).map((option) => ({
    label: option.label.slice(0, 200), selected: option.selected, disabled: option.matches(':disabled, [hidden]'),
  })) : undefined;
  return { boxes, options, secret: focused?.type === 'password' };
})()`;

/** Leaving the list closes Chromium's own. */
const choose = (index = -1) => `(() => {
  ${FOCUSED}
  if (!list) return;
  list.blur();
  list.focus({ preventScroll: true });
  if (!list.options[${index}] || list.selectedIndex === ${index}) return;
  list.selectedIndex = ${index};
  setTimeout(() => ['input', 'change'].forEach((type) => list.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }))));
})()`;

/** A keyboard takes half the screen. The new size reaches a cross-site frame a moment after its page. */
const SHOW_FOCUSED = `(() => {
  ${FOCUSED}
  if (focused?.matches(':read-write') && document.hasFocus())
    requestAnimationFrame(() => requestAnimationFrame(() => {
      focused.scrollIntoViewIfNeeded(true);
      focused.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    }));
})()`;

interface Look {
  boxes: FieldBox[];
  secret: boolean;
  options?: NonNullable<PhoneState['list']>;
}

/** Lays a window's pages out for a phone, in the window's upper left corner. */
export class PhoneView {
  private size?: { width: number; height: number };

  constructor(private readonly window: Window) {
    window.on('added', (tab) => this.size && void this.apply(tab));
  }

  /** Without a size, pages fill the window again. */
  async resize(size: { width: number; height: number } | undefined): Promise<void> {
    const { tile, tabs } = this.window;
    if (!size && !this.size) return;
    this.size = size && {
      width: Math.min(size.width, tile.bounds.width),
      height: Math.min(size.height, tile.bounds.height),
    };
    tile.keepMenusWithin(this.size);
    const applied = new Map([...tabs.values()].map((tab) => [tab, this.apply(tab)]));
    const { active } = this.window;
    if (active) await applied.get(active);
    await inFrames(active, SHOW_FOCUSED);
  }

  /** Where a tap should open the keyboard, and what the phone must draw itself to make it legible. */
  async look(): Promise<PhoneState> {
    const { active } = this.window;
    if (!this.size) return { boxes: [], dialog: false };
    if (active?.dialog) {
      const { type: kind, message, defaultPrompt = '' } = active.dialog;
      return {
        boxes: [],
        dialog: false,
        question: { kind, text: message.slice(0, 2000), value: defaultPrompt },
      };
    }
    const [frames, protocol] = await Promise.all([
      inFrames<Look>(active, LOOK),
      inMainFrame(active, 'location.protocol'),
    ]);
    return {
      boxes: frames[0]?.boxes ?? [],
      // The prompt for an HTTP password lies over an error page.
      dialog: protocol === 'chrome-error:',
      secret: frames.some((frame) => frame?.secret),
      list: frames.find((frame) => frame?.options)?.options,
    };
  }

  /** Answers the dialog or the list that is open. */
  async answer({ accept, text: promptText, index }: PhoneAnswer): Promise<void> {
    const { active } = this.window;
    if (active?.dialog) await active.session.send('Page.handleJavaScriptDialog', { accept, promptText });
    else await inFrames(active, choose(accept ? index : undefined));
  }

  private async apply({ session }: Tab): Promise<void> {
    // As a mobile device, it would shrink a page without a viewport tag until nobody could read it.
    const metrics = this.size && { ...this.size, deviceScaleFactor: 0, mobile: false };
    const applied = metrics
      ? session.send('Emulation.setDeviceMetricsOverride', metrics)
      : session.send('Emulation.clearDeviceMetricsOverride');
    await applied.catch(() => {});
  }
}
