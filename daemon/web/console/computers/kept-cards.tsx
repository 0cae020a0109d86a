import { Archive, Trash2 } from 'lucide';
import type { KeptSession } from '../../../contract/sessions.ts';
import { conifer } from '../account.ts';
import { useResource } from '../hooks/resource.ts';
import { goWhenLoaded } from '../hooks/route.ts';
import { Button } from '../ui/button.tsx';
import { confirmThen, openDialog } from '../ui/dialog.tsx';
import { NewSession } from './new-session.tsx';

const KINDS = { browser: 'Browser', shell: 'Shell only', blind: 'Blind' };

export function KeptCards({ computer, names }: { computer: string; names: string[] }) {
  const { value = [] } = useResource(
    async (signal) => (names.length ? conifer.computer(computer).sessions.kept({ signal }) : []),
    [computer, names.join()],
  );
  return (
    <>
      {value.map((kept) => (
        <KeptCard key={kept.name} computer={computer} {...kept} />
      ))}
    </>
  );
}

function KeptCard({ computer, name, kind, label }: KeptSession & { computer: string }) {
  const { sessions } = conifer.computer(computer);
  const reopen = () =>
    kind
      ? sessions.reopen(name).then(() => goWhenLoaded(computer, 'sessions', name))
      : openDialog(<NewSession computer={computer} name={name} />);
  const discard = () =>
    confirmThen(`Delete ${name}?`, "Its files and its agent's history go for good.", 'Delete', () =>
      sessions.discard(name),
    );
  return (
    <div class="card vacant">
      <b class="clip">{name}</b>
      <small class="soft clip">{[kind && KINDS[kind], label].filter(Boolean).join(' · ')}</small>
      <small class="soft">Ended. Its files are kept until a stop.</small>
      <Button label={`Reopen ${name}`} icon={Archive} onPress={reopen} />
      <Button label={`Delete ${name}`} icon={Trash2} tone="quiet" onPress={discard} />
    </div>
  );
}
