import { LayoutGrid, LogOut, Menu, Plus, Search, SunMoon } from 'lucide';
import { useEffect, useState } from 'preact/hooks';
import type { ComputerSummary } from '../../contract/console.ts';
import type { HostLoad, Status } from '../../contract/status.ts';
import { signOut } from './account.ts';
import { NewComputer } from './computers/new-computer.tsx';
import { KIND_ICONS, STATE_TONES, sessionStatus } from './computers/status.tsx';
import { bytes } from './format.ts';
import { href } from './hooks/route.ts';
import { useSwitcher } from './switcher.tsx';
import { switchTheme } from './theme.ts';
import { Button } from './ui/button.tsx';
import { openDialog } from './ui/dialog.tsx';
import { Icon } from './ui/icon.tsx';

interface Props {
  computers: ComputerSummary[];
  route: string[];
  status?: Status;
}

export function Sidebar({ computers, route, status }: Props) {
  const [unfolded, setUnfolded] = useState(false);
  const openSwitcher = useSwitcher(computers);
  useEffect(() => setUnfolded(false), [route]);
  const here = href(...route.slice(0, route[1] === 'sessions' && route[2] ? 3 : 1));
  const link = (...parts: string[]) =>
    ({ href: href(...parts), 'aria-current': href(...parts) === here && 'page' }) as const;

  return (
    <aside class={unfolded ? 'sidebar unfolded' : 'sidebar'}>
      <header>
        <a class="brand" href={href()}>
          <img src="assets/mark.svg" width="26" height="26" alt="" />
          Conifer
        </a>
        <Button label="Go to… (Ctrl K)" icon={Search} square onPress={openSwitcher} />
        <Button label="Menu" icon={Menu} square onPress={() => setUnfolded(!unfolded)} />
      </header>
      <nav aria-label="Computers">
        <a {...link()}>
          <Icon of={LayoutGrid} size={15} /> Overview
        </a>
        <div class="heading">
          Computers
          <Button label="Add a Computer" icon={Plus} square onPress={() => openDialog(<NewComputer />)} />
        </div>
        {computers.map(({ id, name, state, sessions }) => (
          <div key={id}>
            <a {...link(name)}>
              <i class={`dot ${STATE_TONES[state]}`} title={state} />
              <b class="clip">{name}</b>
            </a>
            <div class="branch">
              {sessions.map((session) => {
                const news = sessionStatus(session);
                return (
                  <a key={session.name} {...link(name, 'sessions', session.name)}>
                    <Icon of={KIND_ICONS[session.kind]} size={14} />
                    <span class="clip">{session.name}</span>
                    {news && <i class={`dot ${news.tone}`} title={news.text} />}
                  </a>
                );
              })}
            </div>
          </div>
        ))}
      </nav>
      {status && <Load host={status.host} />}
      <footer>
        <span class="clip">{status && `v${status.version} · ${status.runtime}`}</span>
        <Button label="Switch theme" icon={SunMoon} square onPress={switchTheme} />
        <Button label="Sign out" icon={LogOut} square onPress={signOut} />
      </footer>
    </aside>
  );
}

function Load({ host }: { host: HostLoad }) {
  const room = (free: number, total: number) => ({ used: 1 - free / total, text: `${bytes(free)} free` });
  const meters = {
    CPU: { used: host.cpu_percent / 100, text: `${Math.round(host.cpu_percent)}% of ${host.cores} cores` },
    Memory: room(host.memory_available_bytes, host.memory_total_bytes),
    Disk: room(host.disk_available_bytes, host.disk_total_bytes),
  };
  return (
    <section class="load" aria-label="Host load">
      {Object.entries(meters).map(([name, { used, text }]) => (
        <label key={name}>
          {name} <span>{text}</span>
          <meter value={used} high={0.9} optimum={0} />
        </label>
      ))}
    </section>
  );
}
