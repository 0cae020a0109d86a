import { Check, EyeOff, Link } from 'lucide';
import { useEffect } from 'preact/hooks';
import type { SessionSummary } from '../../../contract/console.ts';
import type { SessionHandle } from '../../../sdk/browser.ts';
import { conifer } from '../account.ts';
import { showLink } from '../computers/sign-in-dialogs.tsx';
import { go, href } from '../hooks/route.ts';
import { act, Button } from '../ui/button.tsx';
import { confirmThen } from '../ui/dialog.tsx';
import { Empty } from '../ui/states.tsx';
import { toast } from '../ui/toast.ts';
import { takeControl } from './control.tsx';
import { Screen } from './screen.tsx';

interface Props {
  computer: string;
  session: SessionSummary;
  handle: SessionHandle;
}

/** A blind window has room for one viewer, so looking at its page doesn't open it. */
export function BlindCurtain({ computer, session: { name, sign_in } }: Omit<Props, 'handle'>) {
  const { signIns } = conifer.computer(computer);
  const inUse = sign_in?.state === 'opened';
  const makeLink = async () =>
    showLink(await (sign_in ? signIns.link(name) : signIns.begin({ session: name })));
  const text = inUse
    ? 'They opened the link, and only they see the window. A new link would cut them off.'
    : 'One person at a time sees it, and every look is audited. No agent, program or log gets any of it.';
  return (
    <div class="panel curtain">
      <Empty
        icon={EyeOff}
        tone="plum"
        title={inUse ? 'Someone is signing in' : 'A private window'}
        text={text}
      >
        {!inUse && (
          <a class="button primary" href={href(computer, 'sessions', name, 'open')}>
            Open the window
          </a>
        )}
        <Button label={inUse ? 'New link' : 'Get a link for someone'} icon={Link} onPress={makeLink} />
      </Empty>
    </div>
  );
}

export function BlindWindow({ session, handle }: Omit<Props, 'computer'>) {
  useEffect(() => void act(takeControl(handle)), [handle]);
  return <Screen control={handle.control} held={session.held} />;
}

export function CancelButton({ computer, name }: { computer: string; name: string }) {
  const cancel = async () => {
    await conifer.computer(computer).signIns.cancel(name);
    go(computer);
    toast('Canceled. A sign-in that went through still holds: sign out under Identity.');
  };
  return <Button label="Cancel the sign-in" tone="quiet" onPress={cancel} />;
}

/** `asker` is the session whose agent asked for the sign-in, to which the person then returns. */
export function DoneButton({ computer, name, asker }: { computer: string; name: string; asker?: string }) {
  const finish = async (stayIfSignedOut: boolean): Promise<void> => {
    const { state, ended_at, check } = await conifer
      .computer(computer)
      .signIns.done(name, { stayIfSignedOut });
    const message = check?.message ?? '';
    if (!ended_at) {
      const advice = `${message} Go back to finish signing in, then press Done.`;
      return confirmThen('Not signed in yet', advice, 'Finish anyway', () => finish(false));
    }
    if (state !== 'done') return;
    go(computer, ...(asker ? ['sessions', asker] : []));
    if (check?.state === 'signed_in') toast(`Done. Every session of ${computer} shares this sign-in.`);
    else
      toast(
        `${check?.state === 'signed_out' ? 'Not signed in' : 'Done, but not confirmed'}. ${message}`,
        'failure',
      );
  };
  return <Button label="Done" icon={Check} tone="primary" onPress={() => finish(true)} />;
}
