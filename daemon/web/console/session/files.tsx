import {
  Download,
  File as FileIcon,
  FileSymlink,
  Folder,
  FolderOpen,
  FolderUp,
  Trash2,
  Upload,
} from 'lucide';
import { useRef, useState } from 'preact/hooks';
import type { FileEntry } from '../../../contract/files.ts';
import type { SessionHandle } from '../../../sdk/browser.ts';
import { ago, bytes } from '../format.ts';
import { useResource } from '../hooks/resource.ts';
import { save } from '../save.ts';
import { upload as enqueue } from '../transfers.tsx';
import { act, Button } from '../ui/button.tsx';
import { confirmThen } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { type Upload as Chosen, filesIn, uploadOf } from './dropped.ts';

const REFRESH_MS = 3000;
const SHOWN = 500;
const ICONS = { file: FileIcon, directory: Folder, symlink: FileSymlink, other: FileIcon };

export function Files({ computer, session }: { computer: string; session: SessionHandle }) {
  const { files } = session;
  const [folder, setFolder] = useState<string[]>([]);

  const [dropping, setDropping] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const folderPicker = useRef<HTMLInputElement>(null);
  const path = folder.join('/');
  const listing = useResource((signal) => files.list({ path }, { signal }), [path], REFRESH_MS);

  const send = async (chosen: Chosen[]) =>
    enqueue(
      chosen.map(({ path, file }) => ({
        computer,
        session: session.name,
        path: [...folder, path].join('/'),
        file,
      })),
    );
  const upload = async (chosen: Chosen[]) => {
    if (!chosen.length) return;
    // What is shown may be seconds old, or not there yet.
    const { entries } = await files.list({ path });
    const tops = new Set(chosen.map((each) => each.path.split('/')[0]));
    const taken = entries.map(({ name }) => name).filter((name) => tops.has(name));
    if (!taken.length) return send(chosen);
    const merges = entries.some(({ name, is_dir }) => is_dir && tops.has(name));
    const intro = `This folder already has ${taken.join(', ')}.${merges ? ' In a folder, files of the same name are replaced, and the others stay.' : ''}`;
    confirmThen('Replace what is there?', intro, 'Replace', () => send(chosen));
  };

  const picked = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    void act(upload([...(input.files ?? [])].map(uploadOf)));
    input.value = '';
  };

  const row = ({ name, relative_path, type, is_dir, size, modified_at }: FileEntry) => {
    const download = async () => save(name, await files.stream(relative_path));
    const enter = () => setFolder([...folder, name]);
    // Only a listing tells whether a link leads to a folder.
    const open = async () =>
      is_dir
        ? enter()
        : type === 'symlink'
          ? files.list({ path: relative_path }).then(enter, download)
          : download();
    const warning = `It is removed for good${is_dir ? ', with all that it holds' : ''}.`;
    return (
      <li key={name}>
        <button type="button" class="name" onClick={({ detail }) => detail < 2 && act(open())}>
          <Icon of={ICONS[type]} /> <span class="clip">{name}</span>
        </button>
        <small>{!is_dir && bytes(size)}</small>
        <small>{ago(modified_at)}</small>
        <Button label={`Download ${name}`} icon={Download} square disabled={is_dir} onPress={download} />
        <Button
          label={`Delete ${name}`}
          icon={Trash2}
          square
          onPress={() => confirmThen(`Delete ${name}?`, warning, 'Delete', () => files.delete(relative_path))}
        />
      </li>
    );
  };

  return (
    <section
      class={dropping ? 'files dropping' : 'files'}
      aria-label="Files"
      onDragOver={(event) => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        setDropping(true);
      }}
      onDragLeave={() => setDropping(false)}
      onDrop={(event) => {
        event.preventDefault();
        setDropping(false);
        if (event.dataTransfer) void act(filesIn(event.dataTransfer).then(upload));
      }}
    >
      <div class="toolbar">
        <nav class="path" aria-label="Folder">
          {['work', ...folder].map((name, depth) => (
            <button key={depth} type="button" class="clip" onClick={() => setFolder(folder.slice(0, depth))}>
              /{name}
            </button>
          ))}
        </nav>

        <Button label="Upload" icon={Upload} tone="quiet" onPress={() => picker.current?.click()} />
        <Button
          label="Upload a folder"
          icon={FolderUp}
          square
          onPress={() => folderPicker.current?.click()}
        />
        <input ref={picker} type="file" multiple hidden onChange={picked} />
        <input ref={folderPicker} type="file" hidden onChange={picked} {...{ webkitdirectory: true }} />
      </div>
      <Loaded from={listing}>
        {({ entries, truncated }) =>
          entries.length ? (
            <ul class="entries">
              {entries.toSorted(foldersFirst).slice(0, SHOWN).map(row)}
              {(truncated || entries.length > SHOWN) && (
                <li class="soft">Only the first {SHOWN} are shown. The terminal lists them all.</li>
              )}
            </ul>
          ) : (
            <Empty
              icon={FolderOpen}
              title="Nothing here yet"
              text="Drop files or folders here to upload them."
            />
          )
        }
      </Loaded>
    </section>
  );
}

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

function foldersFirst(a: FileEntry, b: FileEntry): number {
  return Number(b.is_dir) - Number(a.is_dir) || byName(a.name, b.name);
}
