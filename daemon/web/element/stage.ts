import type { DaemonMessage } from '../../contract/live.ts';
import { cssCursor } from './cursor.ts';
import { make } from './dom.ts';
import { Keys, type KeysListener } from './keys.ts';
import { Notice } from './notice.ts';

/** The picture, and what lies over it. */
export class Stage {
  /** noVNC draws here, and reads the pointer and touches. */
  readonly screen = make('div', { className: 'screen' });
  readonly notice = new Notice(() => this.focus());
  readonly element: HTMLElement;
  private readonly veil = make('div', { className: 'veil', role: 'status' });
  private readonly field = make('textarea', {
    ariaLabel: 'Remote window. Keys go to it; F6 leaves it.',
    autocapitalize: 'off',
    autocomplete: 'off',
    inputMode: 'none',
    spellcheck: false,
    disabled: true,
  });
  private readonly keys: Keys;
  private pointer = { clientX: 0, clientY: 0, buttons: 0 };
  private wantsFocus = false;
  private fullSize = false;

  constructor(listener: KeysListener) {
    const { screen, field } = this;
    this.element = make('div', { className: 'stage' }, screen, this.veil, field, this.notice.element);
    this.keys = new Keys(field, listener);
    field.setAttribute('autocorrect', 'off');
    field.addEventListener('blur', () => {
      field.inputMode = 'none';
      this.releaseButtons();
    });
    // noVNC stops mouse events at its canvas.
    for (const type of ['mousedown', 'mousemove', 'mouseup'] as const)
      screen.addEventListener(type, (event) => (this.pointer = event), { capture: true });
    // At full size a finger pans the picture, and the browser makes a click of a tap.
    for (const type of ['touchstart', 'touchmove', 'touchend', 'touchcancel'])
      screen.addEventListener(type, (event) => this.fullSize && event.stopPropagation(), { capture: true });
    screen.addEventListener('pointerdown', (event) => {
      // A word that is being composed belongs to the field where it was begun. Leaving ours ends it.
      if (field.value) {
        const { inputMode } = field;
        field.blur();
        field.inputMode = inputMode;
      }
      // An input method shows its candidates beside the field.
      const { left, top } = screen.getBoundingClientRect();
      field.style.setProperty('--x', `${event.clientX - left}px`);
      field.style.setProperty('--y', `${event.clientY - top}px`);
      this.focus();
      this.keys.followModifiers(event);
    });
  }

  /** If it takes no input yet, it takes the focus when it does. */
  focus(): void {
    this.wantsFocus = this.field.disabled;
    this.field.focus({ preventScroll: true });
  }

  showKeyboard(): void {
    this.field.blur();
    this.field.inputMode = 'text';
    this.focus();
  }

  /** Covers the picture with a line of text, or with none uncovers it. */
  cover(text: string): void {
    this.veil.textContent = text;
    this.veil.hidden = !text;
  }

  setDrivable(drivable: boolean): void {
    if (!drivable) {
      this.keys.releaseAll();
      this.releaseButtons();
      this.notice.hide();
    }
    this.element.classList.toggle('drivable', drivable);
    this.field.disabled = !drivable;
    if (drivable && this.wantsFocus) this.focus();
  }

  /** Once noVNC has stopped or begun to scale. The middle comes into view: forms tend to be there. */
  setFullSize(fullSize: boolean, fitted: boolean): void {
    this.element.classList.toggle('fitted', fitted);
    const scroller = this.screen.firstElementChild;
    if (fullSize && !this.fullSize) scroller?.scrollTo((scroller.scrollWidth - scroller.clientWidth) / 2, 0);
    if (fitted) scroller?.scrollTo(0, 0);
    this.fullSize = fullSize;
  }

  setCursor(cursor: Extract<DaemonMessage, { type: 'cursor' }>): void {
    this.screen.style.setProperty('--cursor', cssCursor(cursor));
  }

  /** Some browsers write the clipboard only from a click, and only on https. */
  async copy(text: string): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      this.offerCopy(text);
    }
  }

  offerCopy(text: string): void {
    const fill = (event: ClipboardEvent) => {
      event.preventDefault();
      event.clipboardData?.setData('text/plain', text);
    };
    const run = () => {
      document.addEventListener('copy', fill, { once: true });
      document.execCommand('copy');
    };
    this.notice.show('The page copied some text.', { label: 'Copy it here', run });
  }

  askForFiles(
    { multiple, folder }: { multiple: boolean; folder: boolean },
    upload: (files: File[]) => Promise<void>,
  ): void {
    const input = make('input', { type: 'file', multiple, webkitdirectory: folder });
    input.onchange = () => {
      this.notice.show('Uploading…');
      upload([...(input.files ?? [])]).then(
        () => this.notice.hide(),
        (error: Error) => this.notice.show(`The upload failed. ${error.message}`),
      );
    };
    const what = folder ? 'a folder' : multiple ? 'files' : 'a file';
    this.notice.show(`The page asks for ${what}.`, { label: `Choose ${what}`, run: () => input.click() });
  }

  private releaseButtons(): void {
    const { clientX, clientY, buttons } = this.pointer;
    if (!buttons) return;
    const release = new MouseEvent('mouseup', { clientX, clientY });
    this.screen.querySelector('canvas')?.dispatchEvent(release);
  }
}
