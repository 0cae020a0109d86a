/** The type keeps the browser from ever showing the bytes as a page of this origin. */
export async function blobOf(chunks: AsyncIterable<Uint8Array>): Promise<Blob> {
  // As Blobs, which the browser can move to disk, a large file doesn't fill the page's memory.
  const parts: Blob[] = [];
  for await (const chunk of chunks) parts.push(new Blob([chunk as Uint8Array<ArrayBuffer>]));
  return new Blob(parts, { type: 'application/octet-stream' });
}

/** Hands bytes to the browser's downloads. */
export async function save(name: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(await blobOf(chunks));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
