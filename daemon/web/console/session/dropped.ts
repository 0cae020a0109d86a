/** A file to upload, with its path below the open folder. */
export interface Upload {
  path: string;
  /** Absent for an empty folder. */
  file?: File;
}

export const uploadOf = (file: File): Upload => ({ path: file.webkitRelativePath || file.name, file });

/** The files of a drop, with those in its folders. Call it during the event, after which the drop is empty. */
export async function filesIn({ items }: DataTransfer): Promise<Upload[]> {
  const found = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesBelow(entry) : file ? [uploadOf(file)] : [];
  });
  return (await Promise.all(found)).flat();
}

async function filesBelow(entry: FileSystemEntry): Promise<Upload[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Upload[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (!batch.length) return found.length ? found : [{ path: entry.fullPath.slice(1) }];
    for (const inner of batch) found.push(...(await filesBelow(inner)));
  }
}
