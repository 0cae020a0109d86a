import { z } from 'zod';
import { Progress } from '../../util/progress.ts';
import { CdpError } from '../cdp/errors.ts';
import type { Tab } from '../tab.ts';

const Key = z.looseObject({
  type: z.string(),
  modifiers: z.int().default(0),
  // Chromium would read the higher bits as modifiers.
  windowsVirtualKeyCode: z.int().min(0).max(255).catch(0),
  key: z.string().default(''),
  commands: z.array(z.string()).default([]),
});
type Key = z.output<typeof Key>;

const [CONTROL, META, SHIFT] = [2, 4, 8];
const [INSERT, C, V, X] = [45, 67, 86, 88];
const SELECTION_WAIT_MS = 1000;

function pastes({ modifiers, windowsVirtualKeyCode: code, key, commands }: Key): boolean {
  return (
    (code === V && (modifiers & (CONTROL | META)) !== 0) ||
    (code === INSERT && (modifiers & SHIFT) !== 0) ||
    key === 'Paste' ||
    commands.some((command) => /paste/i.test(command))
  );
}

function copies({ modifiers, windowsVirtualKeyCode: code, commands }: Key): boolean {
  return (
    ((code === C || code === X) && modifiers === CONTROL) ||
    commands.some((command) => /^(copy|cut)$/i.test(command))
  );
}

/**
 * What a session's automation copies and pastes with keys. Chromium has one clipboard for all
 * windows, a person's included, so no automated key may paste from that.
 */
export class Clipboard {
  text = '';

  checkKey(params: Record<string, unknown>, tab: Tab) {
    const { data, error } = Key.safeParse(params);
    if (error) throw new CdpError(`Invalid parameters: ${z.prettifyError(error)}`);
    // With a native code, a key that the page ignores would go on to Chromium's own shortcuts.
    const { nativeVirtualKeyCode: _native, ...key } = data;
    if (key.type === 'keyUp') return { params: { ...key, commands: [] } };
    if (pastes(data)) return { method: 'Input.insertText', params: { text: this.text } };
    return copies(data) ? this.copy(tab).then(() => ({ params: key })) : { params: key };
  }

  private async copy({ session }: Tab): Promise<void> {
    const selection = session.send('Runtime.evaluate', { expression: 'String(getSelection())' });
    const text: unknown = (await Progress.atMost(SELECTION_WAIT_MS, selection))?.result.value;
    if (typeof text === 'string' && text) this.text = text;
  }
}
