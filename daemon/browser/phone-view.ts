import type { FieldBox } from '../contract/live.ts';
import type { Tab } from './tab.ts';
import type { Window } from './window.ts';

/** A frame may hold a field too. */
const FIND_FIELDS = `(() => {
  const all = (root) => [...root.querySelectorAll('*')].flatMap((each) => (each.shadowRoot ? [each, ...all(each.shadowRoot)] : each));
  const { scale, offsetLeft, offsetTop } = visualViewport;
  return all(document)
    .filter((each) => each.matches(':read-write, iframe') && each.checkVisibility())
    .slice(0, 100)
    .map((each) => each.getBoundingClientRect())
    .map(({ x, y, width, height }) => [x - offsetLeft, y - offsetTop, width, height].map((length) => Math.round(length * scale)));
})()`;

/** Lays a window's pages out for a phone, in the window's upper left corner. */
export class PhoneView {
  private size?: { width: number; height: number };

  constructor(private readonly window: Window) {
    window.on('added', (tab) => this.size && this.apply(tab));
  }

  /** Without a size, pages fill the window again. */
  resize(size: { width: number; height: number } | undefined): void {
    const { bounds } = this.window.tile;
    if (!size && !this.size) return;
    this.size = size && {
      width: Math.min(size.width, bounds.width),
      height: Math.min(size.height, bounds.height),
    };
    for (const tab of this.window.tabs.values()) this.apply(tab);
    // A keyboard takes half the screen.
    void this.evaluate(
      "requestAnimationFrame(() => document.activeElement?.matches(':read-write') && document.activeElement.scrollIntoView({ block: 'center' }))",
    );
  }

  /** Where a tap should open the keyboard. It holds nothing of what the page shows. */
  async fields(): Promise<FieldBox[]> {
    return ((await this.evaluate(FIND_FIELDS)) as FieldBox[] | undefined) ?? [];
  }

  /** Runs out of the page's sight. Undefined if the page can't answer. */
  async evaluate(expression: string): Promise<unknown> {
    const { active } = this.window;
    if (!active || active.dialog) return undefined;
    try {
      const world = await active.session.send('Page.createIsolatedWorld', {
        frameId: active.id,
        worldName: 'conifer-links',
      });
      const request = { expression, contextId: world.executionContextId, returnByValue: true };
      return (await active.session.send('Runtime.evaluate', request)).result.value;
    } catch {
      return undefined;
    }
  }

  private apply({ session }: Tab): void {
    if (this.size)
      session.post('Emulation.setDeviceMetricsOverride', {
        ...this.size,
        deviceScaleFactor: 0,
        // As a mobile device, it would shrink a page without a viewport tag until nobody could read it.
        mobile: false,
      });
    else session.post('Emulation.clearDeviceMetricsOverride');
  }
}
