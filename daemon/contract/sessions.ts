import { z } from 'zod';
import { ChangePolicy } from './changes.ts';
import { Name, Time } from './computers.ts';

export const SessionKind = z.enum(['browser', 'shell', 'blind']);
export type SessionKind = z.infer<typeof SessionKind>;

export const CreateSession = z
  .object({
    name: Name.nullish().describe('Unique on the Computer; picked if left out'),
    label: z.string().max(4096).nullish().describe('Free text for people'),
    browser: z.boolean().nullish().describe('`false` makes a shell-only session'),
    blind: z.boolean().nullish().describe('A window that only a person uses'),
    url: z.string().max(65_536).optional().describe('The first page'),
    cookie_access: z.boolean().optional().describe('Lets CDP clients export and clear the whole cookie jar'),
    durable: z
      .boolean()
      .optional()
      .describe(
        "It comes back after a restart of the daemon, with its tokens, tabs' addresses, directory and exports",
      ),
    allowed_sites: z.array(z.string()).max(1000).optional().describe('The only sites that it may open'),
    changes: ChangePolicy.optional(),
  })
  .refine(({ browser, blind, url }) => browser !== false || !(blind || url), {
    error: 'a shell-only session has no window: leave out `blind` and `url`, or `browser: false`',
  })
  .refine(({ blind, durable }) => !(blind && durable), {
    error: "a blind session's addresses are never stored, so it can't be durable",
  });
export type CreateSession = z.input<typeof CreateSession>;

export const SessionInfo = z.object({
  name: z.string(),
  label: z.string(),
  kind: SessionKind,
  blind: z.boolean(),
  cookie_access: z.boolean(),
  durable: z.boolean(),
  allowed_sites: z.array(z.string()).nullable(),
  changes: ChangePolicy.nullable(),
  session_dir: z.string().describe("The working directory, as the session's shell sees it"),
  created_at: Time,
  last_active_at: Time,
  browser: z
    .object({
      primary_tab_id: z.string(),
      owned_tab_ids: z.array(z.string()),
      window_id: z.int(),
      active_tab_id: z.string(),
      ws_url: z.string().describe('Its CDP endpoint; the token goes in `Authorization` or `?token=`'),
    })
    .nullable()
    .describe('Null for a shell-only session. Its fields are empty for a blind one.'),
});
export type SessionInfo = z.infer<typeof SessionInfo>;

/** An ended session whose files are kept until the Computer stops. */
export const KeptSession = SessionInfo.pick({ name: true, label: true }).extend({
  kind: SessionKind.nullable().describe('Null if it is not known'),
});
export type KeptSession = z.infer<typeof KeptSession>;
export const KeptSessions = z.object({ sessions: z.array(KeptSession) });

export const SessionToken = z.object({ token: z.string().describe('A `ps_` token, shown once') });
export const CreatedSession = SessionInfo.extend(SessionToken.shape);
export type CreatedSession = z.infer<typeof CreatedSession>;

export const SessionReply = z.object({ session: SessionInfo });
export const CreatedReply = z.object({ session: CreatedSession });
export const SessionList = z.object({ sessions: z.array(SessionInfo) });
export const DestroyQuery = z.object({
  clean: z.stringbool().default(false).describe('Also removes its files and agent history'),
});
