import type { Artifact } from '../contract/files.ts';
import type { CallOptions } from './endpoint.ts';
import { lengthHeader, readBytes, type UploadOptions } from './files.ts';
import { ComputerPart, SessionPart } from './route-client.ts';
import type { Bytes } from './transport.ts';

export interface ArtifactFilter extends CallOptions {
  /** Only what this turn of the agent made. */
  turnId?: string;
}

const filterInput = ({ turnId, signal }: ArtifactFilter = {}) => ({ query: { turn_id: turnId }, signal });

/** The files that a Computer keeps beyond its sessions. They can be read while it is stopped. */
export class Artifacts extends ComputerPart {
  /** Oldest first. */
  async list(filter?: ArtifactFilter): Promise<Artifact[]> {
    return (await this.routes.call('artifacts.list', filterInput(filter))).artifacts;
  }

  async stream(id: string, { signal }: CallOptions = {}): Promise<AsyncIterable<Uint8Array>> {
    return (await this.routes.request('artifacts.read', { params: { id }, signal })).body;
  }

  async read(id: string, options?: CallOptions): Promise<Uint8Array<ArrayBuffer>> {
    return readBytes(await this.stream(id, options));
  }

  /**
   * @example
   * await pipeline(await computer.artifacts.zip(), createWriteStream('artifacts.zip'));
   */
  async zip(filter?: ArtifactFilter): Promise<AsyncIterable<Uint8Array>> {
    return (await this.routes.request('artifacts.zip', filterInput(filter))).body;
  }

  delete(id: string): Promise<void> {
    return this.routes.call('artifacts.delete', { params: { id } });
  }
}

/** The artifacts that one session made. */
export class SessionArtifacts extends SessionPart {
  /** Oldest first. */
  async list(filter?: ArtifactFilter): Promise<Artifact[]> {
    return (await this.routes.call('artifacts.listOfSession', filterInput(filter))).artifacts;
  }

  async stream(id: string, { signal }: CallOptions = {}): Promise<AsyncIterable<Uint8Array>> {
    return (await this.routes.request('artifacts.readOfSession', { params: { id }, signal })).body;
  }

  async read(id: string, options?: CallOptions): Promise<Uint8Array<ArrayBuffer>> {
    return readBytes(await this.stream(id, options));
  }

  async zip(filter?: ArtifactFilter): Promise<AsyncIterable<Uint8Array>> {
    return (await this.routes.request('artifacts.zipOfSession', filterInput(filter))).body;
  }

  /**
   * @example
   * await session.artifacts.upload('report.csv', await session.files.stream('out/report.csv'));
   */
  upload(filename: string, bytes: Bytes, { size, signal }: UploadOptions = {}): Promise<Artifact> {
    return this.routes.call('artifacts.upload', {
      query: { filename },
      bytes,
      headers: lengthHeader(size),
      signal,
    });
  }
}
