import { Clock, KeyRound, LogIn, Plus, Server, Trash2 } from 'lucide';
import { useState } from 'preact/hooks';
import type { SetVaultEntry, VaultEntry } from '../../../contract/vault.ts';
import { withScheme } from '../../../contract/web-address.ts';
import { useResource } from '../hooks/resource.ts';
import { Button } from '../ui/button.tsx';
import { confirmThen, Dialog, type Fields, openDialog } from '../ui/dialog.tsx';
import { Choices, Field } from '../ui/fields.tsx';
import { toast } from '../ui/toast.ts';
import { ListPanel, type PanelProps, Row } from './list-panel.tsx';

const TYPES = {
  password: { icon: KeyRound, title: 'Password', text: "Typed only into that site's password fields." },
  totp: { icon: Clock, title: 'One-time codes', text: 'The seed that the site shows beside its QR code.' },
  http: { icon: Server, title: 'HTTP password', text: "For a site that asks in the browser's own dialog." },
};

export function VaultList({ computer, running }: PanelProps) {
  const entries = useResource((signal) => computer.vault.list({ signal }), [computer.name]);
  const signIn = async (name: string) => {
    const { status, message } = await computer.vault.signIn(name);
    if (status !== 'signed_in') throw new Error(message);
    toast(message);
  };
  const remove = (name: string) =>
    confirmThen(
      `Delete ${name}?`,
      "Its value can't be read out first. Skills that use it stop working.",
      'Delete',
      () => computer.vault.delete(name),
    );
  const add = () => openDialog(<NewEntry computer={computer} taken={entries.value ?? []} />);
  return (
    <ListPanel
      title="Vault"
      action={<Button label="Add a secret" icon={Plus} tone="quiet" onPress={add} />}
      from={entries}
      none="With a stored password, agents and skills can sign in again by themselves, and never see it."
    >
      {({ name, type, username, origins }) => (
        <Row
          key={name}
          icon={TYPES[type].icon}
          name={name}
          detail={[TYPES[type].title, username, ...origins].filter(Boolean).join(' · ')}
        >
          {type === 'password' && running && (
            <Button label={`Sign in with ${name}`} icon={LogIn} square onPress={() => signIn(name)} />
          )}
          <Button label={`Delete ${name}`} icon={Trash2} square onPress={() => remove(name)} />
        </Row>
      )}
    </ListPanel>
  );
}

function NewEntry({ computer, taken }: Pick<PanelProps, 'computer'> & { taken: VaultEntry[] }) {
  const [type, setType] = useState<VaultEntry['type']>('password');
  const store = async (field: Fields) => {
    if (taken.some(({ name }) => name === field('name')))
      throw new Error('That name is taken. Choose another, or delete the entry first.');
    const address = withScheme(field('site').trim());
    const url = type === 'password' ? address : undefined;
    const entry = {
      type,
      value: field('value'),
      origins: [withScheme(field('provider').trim()) || address],
      username: field('username') || undefined,
      url,
    };
    await computer.vault.set(field('name'), entry as SetVaultEntry);
  };
  const options = Object.entries(TYPES).map(([value, words]) => ({
    value: value as VaultEntry['type'],
    ...words,
  }));
  return (
    <Dialog
      title="Add a secret"
      intro="It is stored encrypted, and can't be shown again."
      action="Store"
      onSubmit={store}
    >
      <Choices label="Kind" value={type} options={options} onChange={setType} />
      <Field
        label="Name"
        name="name"
        pattern="[A-Za-z_]\w{0,63}"
        hint="What skills and agents call it: letters, digits and _."
        required
        autofocus
      />
      <Field
        label={type === 'password' ? 'Sign-in page' : 'Site'}
        name="site"
        placeholder="https://example.com/login"
        required
      />
      {type === 'password' && (
        <Field
          label="Single sign-on provider"
          name="provider"
          placeholder="login.example.com (optional)"
          hint="If that page sends you on to another site, which asks for the password."
        />
      )}
      <Field label="User name" name="username" required={type === 'http'} />
      <Field label={type === 'totp' ? 'Seed' : 'Password'} name="value" secret required />
    </Dialog>
  );
}
