import { z } from 'zod';
import { Time } from './computers.ts';

export const ChangeMode = z.enum(['allow', 'ask', 'refuse']);
export type ChangeMode = z.infer<typeof ChangeMode>;

export const ChangePolicy = z
  .union(
    [ChangeMode, z.record(z.string().max(300), ChangeMode)],
    'expected allow, ask or refuse, or one of those by site, such as {"*": "ask", "example.com": "allow"}',
  )
  .describe(
    'What happens to a request that may change a site: for all sites, or by site with `*` for the rest',
  );
export type ChangePolicy = z.infer<typeof ChangePolicy>;

export const Change = z.object({
  outcome: z
    .enum(['answered', 'refused', 'unknown', 'sent', 'blocked', 'waiting'])
    .describe(
      '`answered`: the answer shows no refusal. `refused`: it does. `unknown`: no answer, or a server error. `sent`: a kind that gets no answer. `blocked` and `waiting`: it has not left the browser.',
    ),
  method: z
    .string()
    .describe('An HTTP method; `WS` for a WebSocket frame; `SKILL` for one that ran in other windows.'),
  url: z.string(),
  operation: z
    .string()
    .optional()
    .describe('What its body names, where one address serves many; or the skill.'),
  status: z.int().optional(),
  detail: z.string().optional().describe('What the site said, or why it was not sent.'),
  background: z.boolean().optional().describe("The page's own, or a third party's. It decides no result."),
  count: z.int().optional().describe('How many were alike, if several.'),
});
export type Change = z.infer<typeof Change>;

export const Approval = z.object({
  id: z.string(),
  session: z.string(),
  kind: z
    .enum(['request', 'activation', 'skill'])
    .describe('A held request; a draft to activate; or a batch or run in other windows.'),
  summary: z.string().describe('What would happen, in plain words.'),
  request: z.object({ method: z.string(), url: z.string() }).optional(),
  page: z.object({ title: z.string(), url: z.string() }).optional(),
  fields: z
    .array(z.object({ name: z.string(), value: z.string() }))
    .describe('What would be sent, without secrets.'),
  skill: z
    .object({ name: z.string(), version: z.int(), steps: z.array(z.string()), warnings: z.array(z.string()) })
    .optional(),
  picture: z.boolean(),
  created_at: Time,
  expires_at: Time.describe('It is refused then.'),
});
export type Approval = z.infer<typeof Approval>;

export const Decision = z
  .enum(['allow', 'allow_kind', 'refuse'])
  .describe("`allow_kind` also lets that session's later requests of this method, address and operation go.");
export type Decision = z.infer<typeof Decision>;
