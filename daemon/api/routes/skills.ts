import { createReadStream } from 'node:fs';
import { ConiferError } from '../../contract/errors.ts';
import { skillRoutes } from '../../contract/routes/skills.ts';
import { VersionNumber } from '../../contract/skills.ts';
import { fromWire, toWire } from '../../skills/format/skill-folder.ts';
import { implement } from '../handlers.ts';
import { sendFile } from '../send-file.ts';

function versionIn({ version }: { version: string }): number {
  const parsed = VersionNumber.safeParse(version);
  if (parsed.success) return parsed.data;
  throw new ConiferError('invalid-field', 'A version is a whole number from 1.');
}

export const skillHandlers = implement(skillRoutes, {
  list: ({ computer }) => ({ skills: computer.skills.active() }),
  import: ({ computer, body: { files, reason } }) =>
    computer.skills.add({ files: fromWire(files), origin: 'import', reason }),
  drafts: ({ computer }) => ({ drafts: computer.skills.drafts() }),
  allVersions: ({ computer }) => ({ versions: computer.skills.versions() }),
  get: ({ computer: { skills }, params }) => skills.open(skills.find(params.name)),
  versions: ({ computer, params }) => ({ versions: computer.skills.versions(params.name) }),
  getVersion: ({ computer: { skills }, params }) => skills.open(skills.find(params.name, versionIn(params))),
  export: ({ computer: { skills }, params }) => ({
    files: toWire(skills.files(skills.find(params.name, versionIn(params)))),
  }),
  picture({ computer: { skills }, params, ...call }) {
    const { name, steps } = skills.open(skills.find(params.name, versionIn(params)));
    const path = skills.pictures.find(name, steps[Number(params.step) - 1]?.summary ?? '');
    if (!path) throw new ConiferError('file-not-found', 'That step has no picture.');
    return sendFile(call, { name: 'step.jpg', stream: createReadStream(path) });
  },
  edit: ({ computer, params, body }) => computer.skills.edit(params.name, versionIn(params), body),
  delete: ({ computer, params }) => computer.skills.delete(params.name, versionIn(params)),
  diff: ({ computer, params, query }) => computer.skills.diff(params.name, query),
  activate({ computer, params: { name }, body: { version } }) {
    computer.skills.activate(name, version);
    for (const { approvals } of computer.sessions.list())
      approvals.settle(
        ({ kind, skill }) => kind === 'activation' && skill?.name === name && skill.version <= version,
        'allow',
      );
    return { name, active: version };
  },
  deactivate({ computer, params: { name } }) {
    computer.skills.deactivate(name);
    return { name, active: null };
  },
});
