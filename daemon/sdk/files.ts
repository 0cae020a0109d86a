import type { FileList, ListFilesQuery, StoredFile } from '../contract/files.ts';
import { type CallOptions, readText } from './endpoint.ts';
import { SessionPart } from './route-client.ts';
import type { Bytes } from './transport.ts';

export interface UploadOptions extends CallOptions {
  /** A stream's exact length, so that too large a one is refused before it is sent. */
  size?: number;
}

export function lengthHeader(size: number | undefined): Record<string, string> {
  return size === undefined ? {} : { 'content-length': String(size) };
}

export async function readBytes(body: AsyncIterable<Uint8Array>): Promise<Uint8Array<ArrayBuffer>> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  for await (const chunk of body) chunks.push(chunk as Uint8Array<ArrayBuffer>);
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

/** A browser would resolve a segment of dots alone before it sends the request. */
const pathParam = (path: string) => ({ '*': /^\.*$/.test(path) ? `./${path}` : path });

/** A session's working directory, which its shell has at `/work`. */
export class Files extends SessionPart {
  /**
   * @example
   * const { entries } = await session.files.list({ path: 'downloads', pattern: '*.csv' });
   */
  list(query: ListFilesQuery = {}, { signal }: CallOptions = {}): Promise<FileList> {
    return this.routes.call('files.list', { query, signal });
  }

  /**
   * @example
   * await pipeline(await session.files.stream('backup.tar'), createWriteStream('backup.tar'));
   */
  async stream(path: string, { signal }: CallOptions = {}): Promise<AsyncIterable<Uint8Array>> {
    return (await this.routes.request('files.read', { query: { path }, signal })).body;
  }

  async read(path: string, options?: CallOptions): Promise<Uint8Array<ArrayBuffer>> {
    return readBytes(await this.stream(path, options));
  }

  async readText(path: string, options?: CallOptions): Promise<string> {
    return readText(await this.stream(path, options));
  }

  /**
   * Writes a whole file or nothing, and makes the directories above it.
   * @example
   * await session.files.write('bin/hello', '#!/bin/sh\necho hello\n', { mode: 0o755 });
   */
  write(
    path: string,
    bytes: Bytes,
    { mode, size, signal }: UploadOptions & { mode?: number } = {},
  ): Promise<StoredFile> {
    const query = { mode: mode?.toString(8).padStart(4, '0') };
    return this.routes.call('files.write', {
      params: pathParam(path),
      query,
      bytes,
      headers: lengthHeader(size),
      signal,
    });
  }

  /** Stores a file in `attachments/`, as input for the agent. */
  attach(name: string, bytes: Bytes, { size, signal }: UploadOptions = {}): Promise<StoredFile> {
    return this.routes.call('files.attach', {
      query: { path: name },
      bytes,
      headers: lengthHeader(size),
      signal,
    });
  }

  makeDirectory(path: string): Promise<void> {
    return this.routes.call('files.makeDirectory', { body: { path } });
  }

  /** Deletes a file, or a directory with all that it holds. */
  delete(path: string): Promise<void> {
    return this.routes.call('files.delete', { params: pathParam(path) });
  }
}
