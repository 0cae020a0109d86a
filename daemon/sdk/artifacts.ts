import type { Artifact, ArtifactList } from '../contract/files.ts';
import { type CallOptions, type Endpoint, segments } from './endpoint.ts';
import { lengthHeader, readBytes, type UploadOptions } from './files.ts';
import type { Bytes } from './transport.ts';

export interface ArtifactFilter extends CallOptions {
  /** Only what this turn of the agent made. */
  turnId?: string;
}

class ArtifactReader {
  constructor(protected readonly endpoint: Endpoint) {}

  /** Oldest first. */
  async list({ turnId, signal }: ArtifactFilter = {}): Promise<Artifact[]> {
    return (await this.endpoint.call<ArtifactList>('GET', '', { query: { turn_id: turnId }, signal }))
      .artifacts;
  }

  async stream(id: string, { signal }: CallOptions = {}): Promise<AsyncIterable<Uint8Array>> {
    return (await this.endpoint.request('GET', segments`/${id}`, { signal })).body;
  }

  async read(id: string, options?: CallOptions): Promise<Uint8Array<ArrayBuffer>> {
    return readBytes(await this.stream(id, options));
  }

  /**
   * @example
   * await pipeline(await computer.artifacts.zip(), createWriteStream('artifacts.zip'));
   */
  async zip({ turnId, signal }: ArtifactFilter = {}): Promise<AsyncIterable<Uint8Array>> {
    return (await this.endpoint.request('GET', '/zip', { query: { turn_id: turnId }, signal })).body;
  }
}

/** The files that a Computer keeps beyond its sessions. They can be read while it is stopped. */
export class Artifacts extends ArtifactReader {
  constructor(computer: Endpoint) {
    super(computer.below('/v1/artifacts'));
  }

  delete(id: string): Promise<void> {
    return this.endpoint.call('DELETE', segments`/${id}`);
  }
}

/** The artifacts that one session made. */
export class SessionArtifacts extends ArtifactReader {
  constructor(computer: Endpoint, name: string) {
    super(computer.below(segments`/v1/sessions/${name}/artifacts`));
  }

  /**
   * @example
   * await session.artifacts.upload('report.csv', await session.files.stream('out/report.csv'));
   */
  upload(filename: string, bytes: Bytes, { size, signal }: UploadOptions = {}): Promise<Artifact> {
    return this.endpoint.call('POST', '', {
      query: { filename },
      bytes,
      headers: lengthHeader(size),
      signal,
    });
  }
}
