import { Globe, Import, LogOut } from 'lucide';
import { Fragment } from 'preact';
import { useRef } from 'preact/hooks';
import type { SiteState } from '../../../sdk/browser.ts';
import { plural } from '../format.ts';
import { useResource } from '../hooks/resource.ts';
import { act, Button } from '../ui/button.tsx';
import { confirmThen, Dialog, openDialog } from '../ui/dialog.tsx';
import { ListPanel, type PanelProps, Row } from './list-panel.tsx';
import { SignInRow } from './sign-in-row.tsx';

export function SiteList({ computer, running }: PanelProps) {
  const sites = useResource(
    async (signal) => (running ? computer.identity.sites({ signal }) : []),
    [computer.name, running],
  );
  const picker = useRef<HTMLInputElement>(null);
  const importFile = async (file: File) => {
    const { cookies, origins, skipped } = await computer.identity.import(await file.text());
    const intro = `${plural(cookies, 'cookie')}, and the storage of ${plural(origins.length, 'site')}.`;
    openDialog(
      <Dialog title={`Imported from ${file.name}`} intro={intro}>
        {skipped.length > 0 && <p class="callout amber">Left out: {skipped.join(' ')}</p>}
      </Dialog>,
    );
  };
  const chosen = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    for (const file of input.files ?? []) void act(importFile(file));
    input.value = '';
  };
  const signOut = (site: string) =>
    confirmThen(
      `Sign out of ${site}?`,
      'Its cookies and stored data are removed, and its tabs close in every session.',
      'Sign out',
      () => computer.identity.signOut(site),
    );
  const holds = ({ cookies, storage }: SiteState) =>
    [cookies && plural(cookies, 'cookie'), storage.length && 'stored data'].filter(Boolean).join(' · ');
  const action = running && (
    <>
      <input ref={picker} type="file" hidden onChange={chosen} />
      <Button label="Import cookies" icon={Import} tone="quiet" onPress={() => picker.current?.click()} />
    </>
  );
  const none = running
    ? 'No site has stored anything yet. You can import a cookies.txt or a Playwright storageState.'
    : 'They are listed while the Computer runs.';
  return (
    <ListPanel title="Sites" action={action} from={sites} none={none}>
      {(state) => (
        <Fragment key={state.site}>
          <Row icon={Globe} name={state.site} detail={holds(state)}>
            <Button
              label={`Sign out of ${state.site}`}
              icon={LogOut}
              square
              onPress={() => signOut(state.site)}
            />
          </Row>
          {state.sign_ins?.map((known) => (
            <SignInRow key={known.origin} computer={computer} known={known} />
          ))}
        </Fragment>
      )}
    </ListPanel>
  );
}
