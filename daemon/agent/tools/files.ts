import { Readable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { z } from 'zod';
import { MIB } from '../../contract/config/limits.ts';
import { FilePath, ListFilesQuery } from '../../contract/files.ts';
import { boundary } from '../../page/text-parts.ts';
import { clip, MAX_CHARACTERS } from './clip.ts';
import { defineTool, type Tool, type ToolHost } from './tool.ts';

const MAX_READ_MIB = 8;

export const fileTools = ({ files, secrets, publish }: ToolHost): Tool[] => [
  defineTool({
    name: 'list_files',
    description:
      "List a directory of the session's working directory. Downloads are in downloads/, and files from the user in attachments/.",
    input: ListFilesQuery.strict(),
    readOnly: true,
    kind: 'file',
    title: 'List files',
    async run(query) {
      const { entries } = await files.list(query);
      const lines = entries.map(({ relative_path, is_dir, size }) =>
        is_dir ? `${relative_path}/` : `${relative_path} (${size} bytes)`,
      );
      return { text: clip(secrets.redact(lines.join('\n')), 'Give a pattern.') || 'No files.' };
    },
  }),
  defineTool({
    name: 'read_file',
    description: 'Read a UTF-8 text file.',
    input: z.strictObject({
      path: FilePath,
      offset: z.int().min(0).optional().describe('The character to begin at, to read on in a long file.'),
    }),
    readOnly: true,
    kind: 'file',
    title: 'Read a file',
    async run({ path, offset = 0 }) {
      const { size, stream } = await files.read(path);
      if (size > MAX_READ_MIB * MIB) {
        stream.destroy();
        return { text: `The file is over ${MAX_READ_MIB} MiB. Read parts with the shell.`, failed: true };
      }
      // Redacted whole, so that no offset gives half a secret.
      const text = secrets.redact(await readText(stream));
      if (text.startsWith('%PDF-'))
        return { text: 'The file is a PDF. Give its path to the pdf tool as read.', failed: true };
      if (text.includes('\0'))
        return { text: 'The file is not UTF-8 text. Convert it with the shell.', failed: true };
      const end = boundary(text, offset + MAX_CHARACTERS);
      const part = text.slice(boundary(text, offset), end) || `[The file has ${text.length} characters]`;
      const more =
        end < text.length ? `\n[Cut at ${end} of ${text.length}. Read on with offset ${end}.]` : '';
      return { text: part + more, facts: { files: [{ path, change: 'read' }] } };
    },
  }),
  defineTool({
    name: 'write_file',
    description: 'Create or replace a text file. Missing directories are made.',
    input: z.strictObject({ path: FilePath, content: z.string() }),
    kind: 'file',
    title: 'Write a file',
    async run({ path, content }) {
      const { relative_path, size } = await files.write(path, Readable.from(Buffer.from(content)));
      return {
        text: `Wrote ${size} bytes to ${relative_path}.`,
        facts: { files: [{ path: relative_path, change: 'written' }] },
      };
    },
  }),
  defineTool({
    name: 'publish_artifact',
    description: 'Hand a finished file to the user. Unlike the working directory, it outlasts the session.',
    input: z.strictObject({ path: FilePath }),
    additive: true,
    kind: 'file',
    title: 'Publish a file',
    async run({ path }, { turnId }) {
      const { name, size, stream } = await files.read(path);
      const artifact = await publish({ filename: name, size, source: stream, turnId }).finally(() =>
        stream.destroy(),
      );
      return {
        text: `Published ${name} (${size} bytes) as ${artifact.id}.`,
        artifact,
        facts: { files: [{ path, change: 'published' }] },
      };
    },
  }),
];
