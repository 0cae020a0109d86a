import { constants } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import type { Logger } from 'pino';
import { ConiferError } from '../contract/errors.ts';
import type { OrphanDownload } from '../contract/tabs.ts';
import type { CdpSession } from './cdp/connection.ts';
import { SANDBOX_PATHS } from './chromium.ts';
import type { FileAccess } from './file-access.ts';

export type DownloadStart = Protocol.Browser.DownloadWillBeginEvent;
export type DownloadProgress = Protocol.Browser.DownloadProgressEvent;

export interface DownloadOwner {
  readonly blind: boolean;
  readonly files: FileAccess;
  hadFrame(frameId: string): boolean;
  downloadBegan(start: DownloadStart): void;
  /** `path` comes with the state `completed`, once the file is in the session's directory. */
  downloadProgressed(progress: DownloadProgress, path?: string): void;
}

interface Download {
  start: DownloadStart;
  owner: DownloadOwner | undefined;
}

const MAX_ORPHANS = 16;

/** Chromium downloads into a directory that no shell sees. Each file then goes to the session whose tab began it. */
export class Downloads {
  private readonly owners = new Set<DownloadOwner>();
  private readonly running = new Map<string, Download>();
  private readonly unclaimed = new Map<string, OrphanDownload>();
  private readonly saving = new Map<Promise<void>, DownloadOwner | undefined>();

  constructor(
    private readonly root: CdpSession,
    private readonly dir: string,
    private readonly sizeLimit: number,
    private readonly log: Logger,
  ) {
    root.on('Browser.downloadWillBegin', (start) => this.begin(start));
    root.on('Browser.downloadProgress', (progress) => this.progress(progress));
  }

  async start(): Promise<void> {
    await this.root.send('Browser.setDownloadBehavior', {
      behavior: 'allowAndName',
      downloadPath: SANDBOX_PATHS.downloads,
      eventsEnabled: true,
    });
  }

  addOwner(owner: DownloadOwner): void {
    this.owners.add(owner);
  }

  /** Cancels its downloads. Once this resolves, nothing more is written to its directory. */
  async removeOwner(owner: DownloadOwner): Promise<void> {
    this.owners.delete(owner);
    for (const guid of this.running.keys()) this.cancel(guid, owner);
    await Promise.all([...this.saving].flatMap(([saved, savedFor]) => (savedFor === owner ? [saved] : [])));
  }

  /** Does nothing if the download has a different owner. */
  cancel(guid: string, owner: DownloadOwner | undefined): void {
    if (this.running.get(guid)?.owner === owner) this.root.post('Browser.cancelDownload', { guid });
  }

  orphans(): OrphanDownload[] {
    return [...this.unclaimed.values()];
  }

  async claim(guid: string, files: FileAccess, filename?: string): Promise<string> {
    const orphan = this.orphan(guid);
    const path = await this.copy(guid, filename ?? orphan.filename, files);
    await this.remove(guid);
    return path;
  }

  async discard(guid: string): Promise<void> {
    await this.remove(this.orphan(guid).guid);
  }

  private orphan(guid: string): OrphanDownload {
    const orphan = this.unclaimed.get(guid);
    if (orphan) return orphan;
    throw new ConiferError('download-not-found', 'No unowned download has that guid. List them again.');
  }

  private begin(start: DownloadStart): void {
    const owners = [...this.owners];
    const owner = owners.find((candidate) => candidate.hadFrame(start.frameId));
    // It could have come from a blind tab, so it must not be listed as an orphan.
    if (!owner && owners.some(({ blind }) => blind)) {
      this.root.post('Browser.cancelDownload', { guid: start.guid });
      return;
    }
    this.running.set(start.guid, { start, owner });
    owner?.downloadBegan(start);
  }

  private progress({ filePath: _staged, ...progress }: DownloadProgress): void {
    const { guid, state, receivedBytes, totalBytes } = progress;
    const download = this.running.get(guid);
    if (state === 'inProgress') {
      if (Math.max(receivedBytes, totalBytes) > this.sizeLimit) this.cancel(guid, download?.owner);
      download?.owner?.downloadProgressed(progress);
      return;
    }
    this.running.delete(guid);
    const saved = this.finish(download, progress)
      .catch((err) => this.log.warn({ err }, 'a staged download could not be removed'))
      .finally(() => this.saving.delete(saved));
    this.saving.set(saved, download?.owner);
  }

  private async finish(download: Download | undefined, progress: DownloadProgress): Promise<void> {
    const { guid, state, receivedBytes: size } = progress;
    if (!download) return this.remove(guid);
    const { start, owner } = download;
    if (state === 'completed' && !owner) {
      this.unclaimed.set(guid, { guid, filename: start.suggestedFilename, size });
      for (const oldest of [...this.unclaimed.keys()].slice(0, -MAX_ORPHANS)) await this.remove(oldest);
      return;
    }
    let path: string | undefined;
    if (state === 'completed' && owner && this.owners.has(owner)) {
      path = await this.copy(guid, start.suggestedFilename, owner.files).catch((err) => {
        this.log.warn(owner.blind ? {} : { err }, 'a download could not be saved');
        return undefined;
      });
    }
    owner?.downloadProgressed({ ...progress, state: path ? 'completed' : 'canceled' }, path);
    await this.remove(guid);
  }

  private async copy(guid: string, name: string, files: FileAccess): Promise<string> {
    const file = await open(join(this.dir, guid), constants.O_NOFOLLOW | constants.O_NONBLOCK);
    return files.saveDownload(name, file.createReadStream()).finally(() => file.close());
  }

  private async remove(guid: string): Promise<void> {
    this.unclaimed.delete(guid);
    await rm(join(this.dir, guid), { force: true });
  }
}
