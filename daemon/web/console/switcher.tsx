import { Monitor, Search } from 'lucide';
import { useEffect, useState } from 'preact/hooks';
import type { ComputerSummary } from '../../contract/console.ts';
import { KIND_ICONS } from './computers/status.tsx';
import { href } from './hooks/route.ts';
import { openDialog } from './ui/dialog.tsx';
import { Icon } from './ui/icon.tsx';

const SHOWN = 9;

/** Binds Ctrl-K to a list of every Computer and session, and returns what opens it. */
export function useSwitcher(computers: ComputerSummary[]): () => void {
  const open = () => openDialog(<Switcher computers={computers} />);
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
      // There the key belongs to what is being used.
      if ((event.target as Element).closest('dialog, .terminal, .screen.held')) return;
      event.preventDefault();
      open();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [computers]);
  return open;
}

function Switcher({ computers }: { computers: ComputerSummary[] }) {
  const [{ query, index }, setChoice] = useState({ query: '', index: 0 });
  const places = computers.flatMap(({ name, state, sessions }) => [
    { to: href(name), icon: Monitor, name, note: state },
    ...sessions.map((session) => ({
      to: href(name, 'sessions', session.name),
      icon: KIND_ICONS[session.kind],
      name: `${name}/${session.name}`,
      note: [session.label, session.page?.title].filter(Boolean).join(' · '),
    })),
  ]);
  const wanted = query.trim().toLowerCase();
  const isExact = ({ name }: { name: string }) => Number(`/${name}`.toLowerCase().endsWith(`/${wanted}`));
  const found = places
    .filter(({ name, note }) => `${name} ${note}`.toLowerCase().includes(wanted))
    .sort((a, b) => isExact(b) - isExact(a))
    .slice(0, SHOWN);

  const visit = (event: Event, to?: string) => {
    event.preventDefault();
    if (!to) return;
    location.hash = to;
    (event.target as Element).closest('dialog')?.close();
  };
  const onKey = (event: KeyboardEvent) => {
    if (event.key === 'Enter') return visit(event, found[index]?.to);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !found.length) return;
    event.preventDefault();
    setChoice({ query, index: (index + step + found.length) % found.length });
  };

  return (
    <div class="switcher">
      <label>
        <Icon of={Search} />
        <input
          aria-label="Go to"
          placeholder="Go to a Computer or a session"
          onInput={(event) => setChoice({ query: event.currentTarget.value, index: 0 })}
          onKeyDown={onKey}
        />
      </label>
      {found.map(({ to, icon, name, note }, at) => (
        <a key={to} href={to} aria-current={at === index} onClick={(event) => visit(event, to)}>
          <Icon of={icon} /> <b class="clip">{name}</b> <span class="soft clip">{note}</span>
        </a>
      ))}
      {!found.length && <p class="soft">Nothing matches.</p>}
    </div>
  );
}
