import { Download, File as FileIcon, FileSymlink, Folder, FolderOpen, Trash2, Upload } from 'lucide';
import { useRef, useState } from 'preact/hooks';
import type { FileEntry } from '../../../contract/files.ts';
import type { SessionHandle } from '../../../sdk/browser.ts';
import { ago, bytes } from '../format.ts';
import { useResource } from '../hooks/resource.ts';
import { save } from '../save.ts';
import { act, Button } from '../ui/button.tsx';
import { confirmThen } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { toast } from '../ui/toast.ts';

const REFRESH_MS = 3000;
const SHOWN = 500;
const ICONS = { file: FileIcon, directory: Folder, symlink: FileSymlink, other: FileIcon };

export function Files({ files }: { files: SessionHandle['files'] }) {
  const [folder, setFolder] = useState<string[]>([]);
  const [uploading, setUploading] = useState('');
  const picker = useRef<HTMLInputElement>(null);
  const path = folder.join('/');
  const listing = useResource((signal) => files.list({ path }, { signal }), [path], REFRESH_MS);

  const send = async (chosen: File[]) => {
    for (const file of chosen) {
      setUploading(file.name);
      await files.write([...folder, file.name].join('/'), file).finally(() => setUploading(''));
      toast(`Uploaded ${file.name}`);
    }
  };
  const upload = (list?: FileList | null) => {
    const chosen = [...(list ?? [])];
    const taken = chosen.filter((file) => listing.value?.entries.some(({ name }) => name === file.name));
    if (!taken.length) return void act(send(chosen));
    const names = taken.map(({ name }) => name).join(', ');
    confirmThen('Replace what is there?', `This folder already has ${names}.`, 'Replace', () => send(chosen));
  };

  const row = ({ name, relative_path, type, is_dir, size, modified_at }: FileEntry) => {
    const download = async () => save(name, await files.stream(relative_path));
    const warning = `It is removed for good${is_dir ? ', with all that it holds' : ''}.`;
    return (
      <li key={name}>
        <button
          type="button"
          class="name"
          onClick={() => (is_dir ? setFolder([...folder, name]) : act(download()))}
        >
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
      class="files"
      aria-label="Files"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        event.preventDefault();
        upload(event.dataTransfer?.files);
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
        {uploading && <span class="soft clip">Uploading {uploading}…</span>}
        <Button
          label="Upload"
          icon={Upload}
          tone="quiet"
          disabled={!!uploading}
          onPress={() => picker.current?.click()}
        />
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            upload(currentTarget.files);
            currentTarget.value = '';
          }}
        />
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
            <Empty icon={FolderOpen} title="Nothing here yet" text="Drop files here to upload them." />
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
