import { Download, FileBox, Package, Trash2 } from 'lucide';
import { conifer } from './account.ts';
import { ago, bytes, plural } from './format.ts';
import { useResource } from './hooks/resource.ts';
import { save } from './save.ts';
import { Button } from './ui/button.tsx';
import { confirmThen } from './ui/dialog.tsx';
import { Icon } from './ui/icon.tsx';
import { Empty, Loaded } from './ui/states.tsx';

const REFRESH_MS = 5000;

/** A Computer's artifacts, or those of one of its sessions. */
export function ArtifactList({ computer, session }: { computer: string; session?: string }) {
  const { artifacts } = conifer.computer(computer);
  const source = session ? conifer.computer(computer).session(session).artifacts : artifacts;
  const list = useResource((signal) => source.list({ signal }), [computer, session], REFRESH_MS);
  const remove = (id: string, name: string) =>
    confirmThen(`Delete ${name}?`, 'The artifact is removed for good.', 'Delete', () => artifacts.delete(id));

  return (
    <Loaded from={list}>
      {(all) =>
        all.length ? (
          <>
            <div class="toolbar">
              <span class="soft">{plural(all.length, 'artifact')}</span>
              <Button
                label="Download all"
                icon={Download}
                tone="quiet"
                onPress={async () => save('artifacts.zip', await source.zip())}
              />
            </div>
            <ul class="entries">
              {all.toReversed().map(({ id, filename, size, created_at, session_name }) => (
                <li key={id}>
                  <span class="name">
                    <Icon of={FileBox} /> <span class="clip">{filename}</span>
                  </span>
                  {!session && <small class="clip">{session_name}</small>}
                  <small>{bytes(size)}</small>
                  <small>{ago(created_at)}</small>
                  <Button
                    label={`Download ${filename}`}
                    icon={Download}
                    square
                    onPress={async () => save(filename, await artifacts.stream(id))}
                  />
                  <Button
                    label={`Delete ${filename}`}
                    icon={Trash2}
                    square
                    onPress={() => remove(id, filename)}
                  />
                </li>
              ))}
            </ul>
          </>
        ) : (
          <Empty
            icon={Package}
            title="No artifacts yet"
            text="Files that an agent or a program publishes stay here after their session has ended."
          />
        )
      }
    </Loaded>
  );
}
