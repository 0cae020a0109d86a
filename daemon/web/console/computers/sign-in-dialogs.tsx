import { KeyRound, Link } from 'lucide';
import { useState } from 'preact/hooks';
import type { LinkedSignIn } from '../../../contract/sign-in.ts';
import { withScheme } from '../../../contract/web-address.ts';
import { conifer } from '../account.ts';
import { goWhenLoaded } from '../hooks/route.ts';
import { Dialog, type Fields, openDialog } from '../ui/dialog.tsx';
import { Choices, Copyable, Field } from '../ui/fields.tsx';

const WAYS = [
  { value: false, icon: KeyRound, title: 'I will sign in', text: 'The window opens here.' },
  { value: true, icon: Link, title: 'Someone else will', text: 'They get a link to that window alone.' },
];

export function NewSignIn({ computer }: { computer: string }) {
  const [byLink, setByLink] = useState(false);
  const begin = async (field: Fields, signal: AbortSignal) => {
    const request = { url: withScheme(field('url')), reason: field('reason') };
    const signIn = await conifer.computer(computer).signIns.begin(request);
    if (signal.aborted) await conifer.computer(computer).signIns.cancel(signIn.session);
    signal.throwIfAborted();
    if (byLink) showLink(signIn);
    else await goWhenLoaded(computer, 'sessions', signIn.session, 'open');
  };
  return (
    <Dialog
      title="Sign in to a site"
      intro={`No agent or program sees what is typed. Afterwards every session of ${computer} is signed in.`}
      action={byLink ? 'Get the link' : 'Open the window'}
      onSubmit={begin}
    >
      <Field label="Sign-in page" name="url" placeholder="github.com/login" required autofocus />
      <Choices label="Who" value={byLink} options={WAYS} onChange={setByLink} />
      {byLink && <Field label="A note for them" name="reason" placeholder="Optional" maxLength={500} />}
    </Dialog>
  );
}

export function showLink({ link, expires_at }: LinkedSignIn): void {
  const until = new Date(expires_at).toLocaleTimeString(undefined, { timeStyle: 'short' });
  openDialog(
    <Dialog
      title="Send this link"
      intro={`It works once, until ${until}. Whoever opens it uses this Computer's browser, so send it to someone you trust.`}
    >
      <Copyable text={link} />
    </Dialog>,
  );
}
