import { ChevronsDownUp, ChevronsUpDown, Folder, Package, SquareTerminal } from 'lucide';
import { useState } from 'preact/hooks';
import type { SessionHandle } from '../../../sdk/browser.ts';
import { ArtifactList } from '../artifacts.tsx';
import { Button } from '../ui/button.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { Files } from './files.tsx';
import { Terminal } from './terminal.tsx';

const PANES = { files: Folder, terminal: SquareTerminal, artifacts: Package };
type Pane = keyof typeof PANES;

interface Props {
  computer: string;
  session: SessionHandle;
  /** It has the page's height to itself, and begins at the terminal. */
  alone: boolean;
}

export function Dock({ computer, session, alone }: Props) {
  const [pane, setPane] = useState<Pane>(alone ? 'terminal' : 'files');
  const [tall, setTall] = useState(false);
  // No shell starts until its tab is chosen. After that it runs on behind the other tabs.
  const [shellStarted, setShellStarted] = useState(alone);
  const select = (next: Pane) => {
    setPane(next);
    if (next === 'terminal') setShellStarted(true);
  };
  return (
    <section class={tall ? 'panel dock tall' : 'panel dock'}>
      <header>
        <Tabs label="Tools" tabs={PANES} selected={pane} onSelect={select} />
        {!alone && (
          <Button
            label={tall ? 'Shrink this panel' : 'Enlarge this panel'}
            icon={tall ? ChevronsDownUp : ChevronsUpDown}
            square
            onPress={() => setTall(!tall)}
          />
        )}
      </header>
      {shellStarted && <Terminal shell={session.shell} hidden={pane !== 'terminal'} />}
      {pane === 'files' && <Files computer={computer} session={session} />}
      {pane === 'artifacts' && <ArtifactList computer={computer} session={session.name} />}
    </section>
  );
}
