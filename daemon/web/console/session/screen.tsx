import { useEffect, useRef } from 'preact/hooks';
import type { SessionHandle } from '../../../sdk/browser.ts';
import { daemonUrl } from '../../daemon-url.ts';
import { ConiferDesktop } from '../../element/index.ts';
import { usePageVisible } from '../hooks/visible.ts';

interface Props {
  control: SessionHandle['control'];
  held: boolean;
}

/** The live view. A hidden page keeps it only while a person has control, who may be fetching a code. */
export function Screen({ control, held }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const wanted = usePageVisible() || held;

  useEffect(() => {
    if (!wanted) return;
    const desktop = new ConiferDesktop();
    desktop.setAttribute('url', `${daemonUrl}/vnc/connect`);
    desktop.setAttribute('mode', 'drive');
    desktop.getToken = () => control.desktopToken();
    desktop.addEventListener('controlchange', () => {
      // Someone who is typing elsewhere on the page must not find their keys in the window.
      if (desktop.drivable && !document.activeElement?.matches('input, textarea, select')) desktop.focus();
    });
    host.current?.append(desktop);
    return () => desktop.remove();
  }, [control, wanted]);

  return <div ref={host} class={held ? 'screen held' : 'screen'} />;
}
