// What the session's own agent is told of its tools. It goes with every request, so it is short.
import type { SkillVersion } from '../../contract/skills.ts';
import { specOf } from '../model.ts';
import type { ToolSpec } from '../model-request.ts';
import { toolNameOf } from './skills.ts';
import type { Tool } from './tool.ts';

/** The fields that a tool is offered with, and what is said in place of its description. `*` is all that it has. */
export type Offer = Record<string, [fields: string, description?: string]>;

/** Page tools that are missing here are steps of `act`. */
const USUAL: Offer = {
  act: ['*'],
  snapshot: [
    'ref controls part urls',
    'Outline the page or one element, with refs. controls leaves out the prose; urls shows where links lead.',
  ],
  find: ['text role selector part', 'Search the whole page for text, and get the matching lines with refs.'],
  read: ['ref part', 'Read the text of the page or one element.'],
  extract: [
    'ref pages urls file',
    'Get the rows of a table or list, through that many pages. With file (.csv or .json), save them in downloads/.',
  ],
  screenshot: ['ref full_page', 'Take a picture of the page.'],
  computer: [
    'action coordinate end_coordinate text scroll_direction',
    'Use pointer and keys at [x, y] of a screenshot, for a canvas or a map.',
  ],
  sign_in: ['name'],
  shell: [
    'command timeout_ms',
    'Run bash in /work, without prompts. It keeps its directory and exports. It stops after 2 minutes by default.',
  ],
  list_files: [
    'path pattern',
    'List files. Downloads are in downloads/, and files from the user in attachments/.',
  ],
  read_file: ['path offset'],
  write_file: ['path content', 'Create or replace a text file.'],
  publish_artifact: ['path', 'Hand a finished file to the user.'],
  run_skill: ['name params dry_run from_step from_item'],
  start_recording: [''],
  finish_recording: ['name description params'],
  request_activation: ['name'],
  run_batch: ['name file dry_run id'],
  ask_user: ['question options'],
  give_up: ['reason'],
  request_sign_in: ['url reason'],
};

export const usualOffer = (skills: SkillVersion[]): Offer => ({
  ...USUAL,
  ...(skills.length && { list_skills: [''], read_skill: ['name'] }),
  ...Object.fromEntries(skills.map((skill) => [toolNameOf(skill), ['*']])),
});

export function offered(tools: Tool[], offer: Offer): ToolSpec[] {
  return tools.flatMap((tool) => {
    const [fields, description = tool.description] = offer[tool.name] ?? [];
    if (fields === undefined) return [];
    const { name, schema } = specOf(tool);
    if (fields === '*') return { name, description, schema };
    const { properties = {}, required = [] } = schema as {
      properties?: Record<string, object>;
      required?: string[];
    };
    const kept = Object.entries(properties).flatMap(([field, full]) => {
      const { type, enum: choices, items } = full as Record<string, unknown>;
      return fields.split(' ').includes(field) ? [[field, { type, enum: choices, items }]] : [];
    });
    const needed = required.length ? required : undefined;
    return {
      name,
      description,
      schema: { type: 'object', properties: Object.fromEntries(kept), required: needed },
    };
  });
}
