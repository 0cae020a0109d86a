import { z } from 'zod';

/** Where a session's shell sees its working directory. */
export const WORKDIR = '/work';

export const FilePath = z
  .string()
  .max(4096)
  .describe('Relative to the working directory, or beginning /work/');

export const FileEntry = z.object({
  relative_path: z.string().describe('From the working directory'),
  name: z.string(),
  is_dir: z.boolean(),
  type: z.enum(['file', 'directory', 'symlink', 'other']),
  size: z.int(),
  mode: z.string().describe('Permission bits in octal, such as 0644'),
  modified_at: z.string(),
});
export type FileEntry = z.output<typeof FileEntry>;

export const ListFilesQuery = z.object({
  path: FilePath.optional(),
  pattern: z.string().max(1024).optional().describe('A glob. One with / or ** also looks in subdirectories'),
});
export type ListFilesQuery = z.output<typeof ListFilesQuery>;

export const FileList = z.object({
  entries: z.array(FileEntry),
  truncated: z
    .boolean()
    .describe('Entries were left out: too many, too deep, unreadable, or not named in UTF-8'),
});
export type FileList = z.output<typeof FileList>;

export const WriteFileQuery = z.object({
  mode: z
    .string()
    .regex(/^0?[0-7]{3}$/, 'expected permission bits in octal, such as 0755')
    .optional(),
});

export const StoredFile = z.object({
  root: z.enum(['workdir', 'attachments']),
  relative_path: z.string().describe('From the working directory'),
  size: z.int(),
});
export type StoredFile = z.output<typeof StoredFile>;

export const Artifact = z.object({
  id: z.string(),
  session_id: z.string(),
  session_name: z.string(),
  turn_id: z.string().nullable(),
  root: z.literal('artifact'),
  relative_path: z.string().describe('The id, a slash and the file name'),
  filename: z.string(),
  content_type: z.string(),
  size: z.int(),
  sha256: z.string(),
  created_by: z.enum(['upload', 'agent']),
  created_at: z.string(),
  retention: z.string().describe('`persistent`, or a number of days such as `30d`'),
  expires_at: z.string().nullable(),
});
export type Artifact = z.output<typeof Artifact>;

export const ArtifactList = z.object({ artifacts: z.array(Artifact) });
export type ArtifactList = z.output<typeof ArtifactList>;

export const ArtifactsQuery = z.object({ turn_id: z.string().optional() });
