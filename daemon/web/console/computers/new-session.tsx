import { useState } from 'preact/hooks';
import type { ChangeMode } from '../../../contract/changes.ts';
import type { SessionKind } from '../../../contract/sessions.ts';
import { withScheme } from '../../../contract/web-address.ts';
import { conifer } from '../account.ts';
import { goWhenLoaded } from '../hooks/route.ts';
import { Dialog, type Fields } from '../ui/dialog.tsx';
import { Checkbox, Choices, Field, NameField, Select } from '../ui/fields.tsx';
import { KIND_ICONS } from './status.tsx';

const kind = (value: SessionKind, title: string, text: string) => ({
  value,
  icon: KIND_ICONS[value],
  title,
  text,
});
const KINDS = [
  kind('browser', 'Browser', 'A window for an agent or a program. You can take over.'),
  kind('shell', 'Shell only', 'A shell and files, with no window.'),
  kind('blind', 'Blind', 'A window for a person alone. No agent or program sees it.'),
];

/** With `name`, it is for an ended session whose kind is not known. */
export function NewSession({ computer, name: given }: { computer: string; name?: string }) {
  const [chosen, setChosen] = useState<SessionKind>('browser');
  const create = async (field: Fields, signal: AbortSignal) => {
    const { sessions } = conifer.computer(computer);
    const kept = await sessions.kept();
    const session = await sessions.create({
      name: given ?? (field('name') || undefined),
      label: field('label'),
      url: withScheme(field('url')) || undefined,
      browser: chosen !== 'shell',
      blind: chosen === 'blind',
      changes: (field('changes') || undefined) as ChangeMode | undefined,
      durable: Boolean(field('durable')),
    });
    const { name } = session;
    // Files that were kept under its name stay.
    if (signal.aborted) await session.destroy({ clean: !kept.some((each) => each.name === name) });
    signal.throwIfAborted();
    await goWhenLoaded(computer, 'sessions', name);
  };
  return (
    <Dialog
      title={given ? `Reopen ${given}` : `New session on ${computer}`}
      action="Create"
      onSubmit={create}
    >
      <Choices label="Kind" value={chosen} options={KINDS} onChange={setChosen} />
      {!given && <NameField />}
      <Field label="Label" name="label" placeholder="What it is for (optional)" />
      {chosen !== 'shell' && <Field label="First page" name="url" placeholder="example.com (optional)" />}
      {chosen === 'browser' && (
        <Select label="Changes to sites" name="changes">
          <option value="">The agent asks before changing a site that it was not given</option>
          <option value="ask">Ask me before every change</option>
          <option value="refuse">Refuse them all: it only reads</option>
          <option value="allow">Allow them all</option>
        </Select>
      )}
      {chosen !== 'blind' && <Checkbox name="durable" label="Bring it back after a restart of the daemon" />}
    </Dialog>
  );
}
