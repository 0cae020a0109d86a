import { HardDrive, Hourglass } from 'lucide';
import { useState } from 'preact/hooks';
import { conifer } from '../account.ts';
import { goWhenLoaded } from '../hooks/route.ts';
import { Dialog, type Fields } from '../ui/dialog.tsx';
import { Choices, NameField } from '../ui/fields.tsx';

const KINDS = [
  {
    value: true,
    icon: HardDrive,
    title: 'Persistent',
    text: 'Keeps sign-ins, skills and artifacts past a stop.',
  },
  { value: false, icon: Hourglass, title: 'Ephemeral', text: 'Forgets everything when it stops.' },
];

export function NewComputer() {
  const [persistent, setPersistent] = useState(true);
  const create = async (field: Fields, signal: AbortSignal) => {
    const { name } = await conifer.computers.create({ name: field('name') || undefined, persistent });
    if (signal.aborted) await conifer.computer(name).delete();
    signal.throwIfAborted();
    await goWhenLoaded(name);
  };
  return (
    <Dialog
      title="New Computer"
      intro="A desktop with its own browser profile and network."
      action="Create"
      onSubmit={create}
    >
      <NameField />
      <Choices label="Kind" value={persistent} options={KINDS} onChange={setPersistent} />
    </Dialog>
  );
}
