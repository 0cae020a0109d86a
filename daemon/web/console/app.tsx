import { Compass } from 'lucide';
import { useEffect, useState } from 'preact/hooks';
import type { ComputerSummary } from '../../contract/console.ts';
import { messageOf } from '../../contract/errors.ts';
import type { Status } from '../../contract/status.ts';
import { conifer, daemonRoutes, isSignedOut, key, linkProblem } from './account.ts';
import { ComputerPage } from './computers/computer-page.tsx';
import { Home } from './computers/home.tsx';
import { useResource } from './hooks/resource.ts';
import { href, useRoute } from './hooks/route.ts';
import { SessionPage } from './session/session-page.tsx';
import { Sidebar } from './sidebar.tsx';
import { SignedOut } from './signed-out.tsx';
import { Transfers } from './transfers.tsx';
import { Empty, Waiting } from './ui/states.tsx';

const OVERVIEW_MS = 1500;
const LOAD_MS = 10_000;

export function App() {
  const [ended, setEnded] = useState(false);
  if (key && !ended) return <Console onEnded={() => setEnded(true)} />;
  return <SignedOut problem={linkProblem ?? (ended ? 'Your sign-in has ended.' : undefined)} />;
}

const SILENT_MS = 10_000;

/** A daemon that hangs must not look healthy. */
async function loadOverview(signal: AbortSignal) {
  const timeUp = AbortSignal.timeout(SILENT_MS);
  return daemonRoutes.call('overview.get', { signal: AbortSignal.any([signal, timeUp]) }).catch((error) => {
    throw timeUp.aborted
      ? new Error('The daemon is not answering, so what you see may be out of date.')
      : error;
  });
}

function Console({ onEnded }: { onEnded(): void }) {
  const route = useRoute();
  const overview = useResource(loadOverview, [], OVERVIEW_MS);
  const { value: status } = useResource((signal) => conifer.status({ signal }), [], LOAD_MS);
  useEffect(() => void (isSignedOut(overview.error) && onEnded()), [overview.error]);

  const computers = overview.value?.computers;
  return (
    <div class="app">
      <Sidebar computers={computers ?? []} route={route} status={status} />
      <main>
        {overview.error !== undefined && (
          <p class="callout red banner" role="alert">
            <span class="spinner" /> {messageOf(overview.error)} Trying again…
          </p>
        )}
        {computers ? <View computers={computers} route={route} status={status} /> : <Waiting />}
      </main>
      <Transfers />
    </div>
  );
}

function View({
  computers,
  route,
  status,
}: {
  computers: ComputerSummary[];
  route: string[];
  status?: Status;
}) {
  const [name, section = 'sessions', item, mode, asker] = route;
  if (!name) return <Home computers={computers} status={status} />;
  const computer = computers.find((one) => one.name === name);
  if (!computer) return <Missing title={`There is no Computer named ${name}`} back={[]} />;
  if (section !== 'sessions' || !item) {
    return (
      <ComputerPage key={computer.id} computer={computer} section={section} item={item} status={status} />
    );
  }
  const session = computer.sessions.find((one) => one.name === item);
  if (!session) return <Missing title={`${name} has no session named ${item}`} back={[name]} />;
  return (
    <SessionPage
      key={item + session.created_at}
      computer={computer}
      session={session}
      opened={mode === 'open'}
      asker={asker}
      status={status}
    />
  );
}

function Missing({ title, back }: { title: string; back: string[] }) {
  return (
    <Empty icon={Compass} tone="grey" title={title} text="It may have ended.">
      <a class="button" href={href(...back)}>
        Back to {back[0] ?? 'Computers'}
      </a>
    </Empty>
  );
}
