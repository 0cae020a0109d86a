import { Fingerprint, Trash2 } from 'lucide';
import type { ComputerHandle, Passkey } from '../../../sdk/browser.ts';
import { ago } from '../format.ts';
import { useResource } from '../hooks/resource.ts';
import { Button } from '../ui/button.tsx';
import { confirmThen } from '../ui/dialog.tsx';
import { ListPanel, type PanelProps, Row } from './list-panel.tsx';

const REFRESH_MS = 2000;

export function PasskeyList({ computer }: PanelProps) {
  const passkeys = useResource((signal) => computer.passkeys.list({ signal }), [computer.name], REFRESH_MS);
  const remove = ({ id, rp_id }: Passkey) =>
    confirmThen(
      `Delete the passkey for ${rp_id}?`,
      "The site isn't told. If this is the account's only way in, you will be locked out.",
      'Delete',
      () => computer.passkeys.delete(id),
    );
  const use = ({ last_used_at }: Passkey) => (last_used_at ? `used ${ago(last_used_at)}` : 'not used yet');
  return (
    <ListPanel
      title="Passkeys"
      from={passkeys}
      none="Add a passkey in a site's security settings, from any session, and approve it here."
    >
      {(passkey) => (
        <Row
          key={passkey.id}
          icon={Fingerprint}
          name={passkey.rp_id}
          detail={[passkey.user_name, passkey.revoked_at ? 'revoked by the site' : use(passkey)]
            .filter(Boolean)
            .join(' · ')}
        >
          <Button
            label={`Delete the passkey for ${passkey.rp_id}`}
            icon={Trash2}
            square
            onPress={() => remove(passkey)}
          />
        </Row>
      )}
    </ListPanel>
  );
}

/** Sites' requests to create a passkey, which wait for a person. */
export function PasskeyRequests({ computer }: { computer: ComputerHandle }) {
  const { value = [] } = useResource(
    (signal) => computer.passkeys.ceremonies({ signal }),
    [computer.name],
    REFRESH_MS,
  );
  return (
    <>
      {value.map(({ id, rp_id, user_name, session }) => (
        <div key={id} class="callout amber request" role="status">
          <span>
            In {session}, {rp_id} wants to create a passkey{user_name && ` for ${user_name}`}. Every session
            could sign in with it.
          </span>
          <Button label="Deny" onPress={() => computer.passkeys.deny(id)} />
          <Button label="Create passkey" tone="primary" onPress={() => computer.passkeys.approve(id)} />
        </div>
      ))}
    </>
  );
}
