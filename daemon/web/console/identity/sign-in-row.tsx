import { KeyRound, RefreshCw } from 'lucide';
import { useEffect, useState } from 'preact/hooks';
import type { KnownSignIn } from '../../../contract/identity.ts';
import type { ComputerHandle } from '../../../sdk/browser.ts';
import { ago } from '../format.ts';
import { act, Button } from '../ui/button.tsx';
import { Chip } from '../ui/states.tsx';
import { Row } from './list-panel.tsx';

const FRESH_MS = 60_000;
const STATES = {
  signed_in: { tone: 'green', text: 'Signed in' },
  signed_out: { tone: 'red', text: 'Signed out' },
  unknown: { tone: 'amber', text: "Can't tell" },
} as const;

/** Whether a sign-in still holds. An old answer is not shown as today's: the site is asked again. */
export function SignInRow({ computer, known }: { computer: ComputerHandle; known: KnownSignIn }) {
  const { origin, state, message, checked_at, held_at } = known;
  const { host } = new URL(origin);
  const [checking, setChecking] = useState(Date.now() - Date.parse(checked_at) > FRESH_MS);
  useEffect(() => {
    if (!checking) return;
    const leaving = new AbortController();
    const { signal } = leaving;
    const check = computer.identity.check(origin, { signal }).catch((error) => {
      if (!signal.aborted) throw error;
    });
    void act(check).then(() => setChecking(false));
    return () => leaving.abort();
  }, [checking]);
  const held = held_at ? `last seen signed in ${ago(held_at)}` : 'never seen signed in';
  return (
    <Row icon={KeyRound} name={host} detail={held}>
      <span title={`${message} Checked ${ago(checked_at)}.`}>
        <Chip {...(checking ? { tone: 'grey', text: 'Checking…' } : STATES[state])} />
      </span>
      <Button
        label={`Check ${host} now`}
        icon={RefreshCw}
        square
        disabled={checking}
        onPress={() => setChecking(true)}
      />
    </Row>
  );
}
