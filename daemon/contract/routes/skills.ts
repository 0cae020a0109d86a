import { z } from 'zod';
import {
  EditSkill,
  ImportSkill,
  Skill,
  SkillDiff,
  SkillFolder,
  SkillVersion,
  VersionNumber,
} from '../skills.ts';
import { computerRoute } from './route.ts';

const Versions = z.object({ versions: z.array(SkillVersion) });
const Activation = z.object({ name: z.string(), active: z.int().nullable() });

// Skills are files of the Computer's, so they can be reviewed while it is stopped.
const review = { needs: 'ct', anyState: true } as const;

export const skillRoutes = {
  list: computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills',
    summary: 'List the active skills',
    returns: z.object({ skills: z.array(SkillVersion) }),
  }),
  import: computerRoute({
    ...review,
    method: 'POST',
    path: '/v1/skills',
    summary: 'Import a folder as a draft',
    body: ImportSkill,
    returns: Skill,
    status: 201,
  }),
  drafts: computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/drafts',
    summary: 'List the versions that wait for review, with their text',
    returns: z.object({ drafts: z.array(Skill) }),
  }),
  allVersions: computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/versions',
    summary: 'List the versions of every skill',
    returns: Versions,
  }),
  get: computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/:name',
    summary: "Read a skill's active version, or else its newest",
    returns: Skill,
  }),
  versions: computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/:name/versions',
    summary: "List a skill's versions",
    returns: Versions,
  }),
  getVersion: computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/:name/versions/:version',
    summary: 'Read one version',
    returns: Skill,
  }),
  export: computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/:name/versions/:version/export',
    summary: "A version's files, in the form that import takes",
    returns: SkillFolder,
  }),
  picture: computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/:name/versions/:version/pictures/:step',
    summary: "The example's page after a step",
    produces: 'image/jpeg',
  }),
  edit: computerRoute({
    ...review,
    method: 'POST',
    path: '/v1/skills/:name/versions/:version/edits',
    summary: 'Make a new draft from a version, with changes to its steps',
    body: EditSkill,
    returns: Skill,
    status: 201,
  }),
  delete: computerRoute({
    ...review,
    method: 'DELETE',
    path: '/v1/skills/:name/versions/:version',
    summary: 'Delete a version, which deactivates it if it is active',
    returns: SkillVersion,
  }),
  diff: computerRoute({
    ...review,
    method: 'GET',
    path: '/v1/skills/:name/diff',
    summary: 'Compare two versions: by default the newest with the active one',
    query: z.object({ from: VersionNumber.optional(), to: VersionNumber.optional() }),
    returns: SkillDiff,
  }),
  activate: computerRoute({
    ...review,
    method: 'POST',
    path: '/v1/skills/:name/activate',
    summary: 'Make a version the one that runs and that agents see',
    body: z.object({ version: VersionNumber }),
    returns: Activation,
  }),
  deactivate: computerRoute({
    ...review,
    method: 'POST',
    path: '/v1/skills/:name/deactivate',
    summary: 'Withdraw a skill; its versions stay',
    returns: Activation,
  }),
};
