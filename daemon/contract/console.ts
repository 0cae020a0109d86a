import { z } from 'zod';
import { Turn } from './agent.ts';
import { Approval } from './changes.ts';
import { ComputerInfo, Time } from './computers.ts';
import { HelpRequest } from './control.ts';
import { Attention } from './runs.ts';
import { SessionInfo } from './sessions.ts';
import { SignInInfo } from './sign-in.ts';

export const ConsoleLink = z.object({ link: z.string().describe('Opens once'), expires_at: Time });
export type ConsoleLink = z.infer<typeof ConsoleLink>;

export const LinkCode = z.object({ code: z.string().describe("From the link's fragment") });

export const SessionSummary = SessionInfo.pick({
  name: true,
  label: true,
  kind: true,
  created_at: true,
  last_active_at: true,
}).extend({
  page: z
    .object({ title: z.string(), url: z.string() })
    .nullable()
    .describe('The active tab; null for a blind or shell-only session'),
  held: z.boolean().describe('A person has control'),
  help_request: HelpRequest.nullable(),
  turn: Turn.shape.state.nullable().describe("The state of its agent's latest turn"),
  approvals: z.array(Approval).describe('What it has asked a person to allow'),
  sign_in: SignInInfo.nullable().describe('The sign-in that it waits for'),
});
export type SessionSummary = z.infer<typeof SessionSummary>;

export const ComputerSummary = ComputerInfo.extend({
  sessions: z.array(SessionSummary),
  attention: z.array(Attention).describe('What among its runs needs a person'),
  kept_sessions: z.array(z.string()).describe('Ended sessions whose files are kept'),
});
export type ComputerSummary = z.infer<typeof ComputerSummary>;

export const Overview = z.object({ computers: z.array(ComputerSummary) });
export type Overview = z.infer<typeof Overview>;
