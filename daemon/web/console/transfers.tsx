// Uploads belong to the page and not to a panel, so they go on, and stay in sight, wherever the person goes.
import { X } from 'lucide';
import { useEffect, useState } from 'preact/hooks';
import { fillPath } from '../../sdk/route-client.ts';
import { routeTable } from '../../sdk/route-table.ts';
import { daemonUrl } from '../daemon-url.ts';
import { inPlainWords } from '../plain-words.ts';
import { conifer, key } from './account.ts';
import { bytes, plural } from './format.ts';
import { reloadAll } from './hooks/resource.ts';
import { Button } from './ui/button.tsx';
import { toast } from './ui/toast.ts';

interface Transfer {
  computer: string;
  session: string;
  path: string;
  /** Absent for an empty folder. */
  file?: File;
  sent?: number;
}

const queue: Transfer[] = [];
let failures: string[] = [];
let request: XMLHttpRequest | undefined;
let redraw = () => {};

addEventListener('beforeunload', (event) => queue.length && event.preventDefault());

export function upload(transfers: Transfer[]): void {
  const isIdle = !queue.length;
  for (const transfer of transfers) queue.push(transfer);
  if (isIdle) void work();
}

/** A file that fails is named, and the rest go on. */
async function work(): Promise<void> {
  const done: string[] = [];
  for (let next = queue[0]; next; next = queue[0]) {
    const { path } = next;
    redraw();
    await send(next).then(
      () => done.push(path),
      (error) => failures.push(`${path}: ${inPlainWords(error)}`),
    );
    queue.shift();
  }
  redraw();
  if (done.length) toast(`Uploaded ${done.length === 1 ? done[0] : plural(done.length, 'file')}`);
  await reloadAll();
}

/** `fetch` tells nothing of an upload's progress. */
function send(transfer: Transfer): Promise<unknown> {
  const { computer, session, path, file } = transfer;
  if (!file) return conifer.computer(computer).session(session).files.makeDirectory(path);
  const [method = '', route = ''] = routeTable['files.write'] ?? [];
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    request = xhr;
    xhr.open(method, daemonUrl + fillPath(`/computers/:computer${route}`, { computer, session, '*': path }));
    xhr.setRequestHeader('authorization', `Bearer ${key?.token}`);
    xhr.setRequestHeader('content-type', 'application/octet-stream');
    xhr.responseType = 'json';
    xhr.upload.onprogress = ({ loaded }) => {
      transfer.sent = loaded;
      redraw();
    };
    xhr.onload = () =>
      xhr.status < 300
        ? resolve(undefined)
        : reject(new Error(xhr.response?.detail ?? `The server answered ${xhr.status}.`));
    xhr.onerror = () =>
      reject(new Error('The connection broke before the file had arrived. Upload it again.'));
    xhr.onabort = () => reject(new Error('Canceled.'));
    xhr.send(file);
  });
}

function cancel(): void {
  const dropped = queue.splice(1);
  if (dropped.length) failures.push(`${plural(dropped.length, 'further file')}: Canceled.`);
  request?.abort();
}

export function Transfers() {
  const [, setTick] = useState(0);
  useEffect(() => {
    redraw = () => setTick((tick) => tick + 1);
  }, []);
  const [{ path = '', file = undefined, sent = 0 } = {}] = queue;
  const dismiss = () => {
    failures = [];
    redraw();
  };
  if (!path && !failures.length) return null;
  return (
    <section class="panel transfers" aria-label="Uploads">
      {path && (
        <div class="row">
          <span class="clip">
            Uploading {path}
            {queue.length > 1 && `, then ${queue.length - 1} more`}
          </span>
          <progress
            value={sent}
            max={file?.size || 1}
            title={`${bytes(sent)} of ${bytes(file?.size ?? 0)}`}
          />
          <Button label="Cancel the upload" icon={X} square onPress={cancel} />
        </div>
      )}
      {failures.length > 0 && (
        <div class="row" role="alert">
          <div>
            <b>Not uploaded</b>
            {failures.map((failure) => (
              <p key={failure}>{failure}</p>
            ))}
          </div>
          <Button label="Dismiss" icon={X} square onPress={dismiss} />
        </div>
      )}
    </section>
  );
}
