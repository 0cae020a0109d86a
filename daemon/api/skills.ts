import { z } from 'zod';
import { ConiferError } from '../contract/errors.ts';
import {
  ImportSkill,
  Skill,
  SkillDiff,
  SkillFolder,
  SkillVersion,
  VersionNumber,
} from '../contract/skills.ts';
import { fromWire, toWire } from '../skills/format/skill-folder.ts';
import { computerRoute, type Route } from './route.ts';
import { sessionSkillsRoutes } from './session-skills.ts';

const Versions = z.object({ versions: z.array(SkillVersion) });
const Activation = z.object({ name: z.string(), active: z.int().nullable() });

function versionIn({ version }: { version: string }): number {
  const parsed = VersionNumber.safeParse(version);
  if (parsed.success) return parsed.data;
  throw new ConiferError('invalid-field', 'A version is a whole number from 1.');
}

// Skills are files of the Computer's, so they can be reviewed while it is stopped.
const review = { needs: 'ct', anyState: true } as const;

export const skillsRoutes: Route[] = [
  computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills',
    summary: 'List the active skills',
    returns: z.object({ skills: z.array(SkillVersion) }),
    handle: ({ computer }) => ({ skills: computer.skills.active() }),
  }),
  computerRoute({
    ...review,
    method: 'POST',
    path: '/v1/skills',
    summary: 'Import a folder as a draft',
    body: ImportSkill,
    returns: Skill,
    status: 201,
    handle: ({ computer, body: { files, reason } }) =>
      computer.skills.add({ files: fromWire(files), origin: 'import', reason }),
  }),
  computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/drafts',
    summary: 'List the versions that wait for review, with their text',
    returns: z.object({ drafts: z.array(Skill) }),
    handle: ({ computer }) => ({ drafts: computer.skills.drafts() }),
  }),
  computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/versions',
    summary: 'List the versions of every skill',
    returns: Versions,
    handle: ({ computer }) => ({ versions: computer.skills.versions() }),
  }),
  computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/:name',
    summary: "Read a skill's active version, or else its newest",
    returns: Skill,
    handle: ({ computer: { skills }, params }) => skills.open(skills.find(params.name)),
  }),
  computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/:name/versions',
    summary: "List a skill's versions",
    returns: Versions,
    handle: ({ computer, params }) => ({ versions: computer.skills.versions(params.name) }),
  }),
  computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/:name/versions/:version',
    summary: 'Read one version',
    returns: Skill,
    handle: ({ computer: { skills }, params }) => skills.open(skills.find(params.name, versionIn(params))),
  }),
  computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/:name/versions/:version/export',
    summary: "A version's files, in the form that import takes",
    returns: SkillFolder,
    handle: ({ computer: { skills }, params }) => ({
      files: toWire(skills.files(skills.find(params.name, versionIn(params)))),
    }),
  }),
  computerRoute({
    ...review,
    method: 'DELETE',
    path: '/v1/skills/:name/versions/:version',
    summary: 'Delete a version, which deactivates it if it is active',
    returns: SkillVersion,
    handle: ({ computer, params }) => computer.skills.delete(params.name, versionIn(params)),
  }),
  computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/:name/diff',
    summary: 'Compare two versions: by default the newest with the active one',
    query: z.object({ from: VersionNumber.optional(), to: VersionNumber.optional() }),
    returns: SkillDiff,
    handle: ({ computer, params, query }) => computer.skills.diff(params.name, query),
  }),
  computerRoute({
    ...review,
    method: 'POST',
    path: '/v1/skills/:name/activate',
    summary: 'Make a version the one that runs and that agents see',
    body: z.object({ version: VersionNumber }),
    returns: Activation,
    handle({ computer, params: { name }, body: { version } }) {
      computer.skills.activate(name, version);
      return { name, active: version };
    },
  }),
  computerRoute({
    ...review,
    method: 'POST',
    path: '/v1/skills/:name/deactivate',
    summary: 'Withdraw a skill; its versions stay',
    returns: Activation,
    handle({ computer, params: { name } }) {
      computer.skills.deactivate(name);
      return { name, active: null };
    },
  }),
  ...sessionSkillsRoutes,
];
