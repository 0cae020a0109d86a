import '@xterm/xterm/css/xterm.css';
import { FitAddon } from '@xterm/addon-fit';
import { Terminal as Xterm } from '@xterm/xterm';
import { RotateCw } from 'lucide';
import { useEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../contract/errors.ts';
import type { SessionHandle } from '../../../sdk/browser.ts';
import { Button } from '../ui/button.tsx';

const FONT = { fontFamily: '"JetBrains Mono", ui-monospace, monospace', fontSize: 12.5, lineHeight: 1.25 };

// Dark in both themes, since programs choose their colours for a dark ground.
const THEME = {
  background: '#0f1714',
  foreground: '#d9e4dc',
  cursor: '#f0b445',
  selectionBackground: '#2c4a3b',
  black: '#2a3631',
  red: '#ff9785',
  green: '#74d4a0',
  yellow: '#f2bd62',
  blue: '#8ab8f0',
  magenta: '#c3aaf2',
  cyan: '#7fd6d2',
  white: '#d9e4dc',
  brightBlack: '#74857c',
  brightRed: '#ffb3a6',
  brightGreen: '#9be6bd',
  brightYellow: '#f8d493',
  brightBlue: '#aecff7',
  brightMagenta: '#d8c7f8',
  brightCyan: '#a6e7e4',
  brightWhite: '#ffffff',
};

/** Beyond this much undrawn output, the middle of a flood is skipped, so that Ctrl-C shows at once. */
const MOST_BEHIND = 512 * 1024;
const EXITED = 'The shell exited';

type Shell = SessionHandle['shell'];

export function Terminal({ shell, hidden }: { shell: Shell; hidden: boolean }) {
  const host = useRef<HTMLDivElement>(null);
  const [attempt, setAttempt] = useState(0);
  const [ending, setEnding] = useState('');

  useEffect(() => {
    const end = new AbortController();
    setEnding('');
    if (host.current) {
      void attach(host.current, shell, attempt > 0, end.signal)
        .catch(messageOf)
        .then((why) => end.signal.aborted || setEnding(why));
    }
    return () => end.abort();
  }, [shell, attempt]);

  return (
    <section class="terminal-pane" aria-label="Terminal" hidden={hidden}>
      <div ref={host} />
      {ending && (
        <div class="row ending" role="status">
          {ending}
          <Button
            label={ending.startsWith(EXITED) ? 'New terminal' : 'Attach again'}
            icon={RotateCw}
            onPress={() => setAttempt(attempt + 1)}
          />
        </div>
      )}
    </section>
  );
}

/** Runs a terminal in `host`, and resolves with why it ended. */
async function attach(host: HTMLElement, shell: Shell, focus: boolean, signal: AbortSignal): Promise<string> {
  // xterm.js measures its cells once, so the font must be there first.
  await document.fonts.load(`${FONT.fontSize}px ${FONT.fontFamily}`);
  signal.throwIfAborted();
  const xterm = new Xterm({ ...FONT, theme: THEME, scrollback: 5000 });
  const fit = new FitAddon();
  xterm.loadAddon(fit);
  xterm.open(host);
  if (focus) xterm.focus();
  fit.fit();
  // The browser keeps two keys: Shift-Tab, a keyboard's way out, and Ctrl-C while text is selected.
  xterm.attachCustomKeyEventHandler(
    ({ key, shiftKey, ctrlKey }) =>
      !((key === 'Tab' && shiftKey) || (key === 'c' && ctrlKey && xterm.hasSelection())),
  );
  const resizes = new ResizeObserver(() => host.offsetParent && fit.fit());
  resizes.observe(host);
  signal.addEventListener('abort', () => {
    resizes.disconnect();
    xterm.dispose();
  });

  const typedEarly: string[] = [];
  const early = xterm.onData((keys) => typedEarly.push(keys));
  const remote = await shell.terminal({
    cols: xterm.cols,
    rows: xterm.rows,
    name: 'console',
    onData: floodProof(xterm),
  });
  early.dispose();
  if (signal.aborted) remote.close();
  signal.addEventListener('abort', () => remote.close());
  remote.resize(xterm);
  for (const keys of typedEarly) remote.write(keys);
  xterm.onData((keys) => remote.write(keys));
  xterm.onResize((size) => remote.resize(size));

  const code = await remote.exited;
  if (remote.detached) return 'This terminal is now open somewhere else.';
  return code === undefined ? 'The connection ended.' : `${EXITED} with status ${code}.`;
}

function floodProof(xterm: Xterm): (data: Uint8Array) => void {
  const waiting: Uint8Array[] = [];
  let [behind, drawing] = [0, false];
  const draw = () => {
    const next = waiting.splice(0);
    [behind, drawing] = [0, next.length > 0];
    for (const chunk of next) xterm.write(chunk, chunk === next.at(-1) ? draw : undefined);
  };
  return (data) => {
    waiting.push(data);
    behind += data.length;
    while (behind > MOST_BEHIND && waiting.length > 1) behind -= waiting.shift()?.length ?? 0;
    if (!drawing) draw();
  };
}
