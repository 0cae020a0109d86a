import { z } from 'zod';
import type { AgentStatus } from '../../contract/agent.ts';
import type { AgentHost } from '../host.ts';
import type { Outcome } from '../outcome.ts';
import { defineTool, type Tool } from './tool.ts';

/** What these tools do to the turn that calls them. */
export interface TurnControls {
  end(outcome: Outcome): void;
  /** Shows `status` until `work` settles. */
  waiting<T>(status: Omit<AgentStatus, 'state'>, work: Promise<T>): Promise<T>;
}

const words = z.string().trim().min(1).max(10_000);

/** The tools that turn to a person. Only the session's own agent has them. */
export const peopleTools = (host: AgentHost, turn: TurnControls): Tool[] => [
  defineTool({
    name: 'ask_user',
    description: 'Ask the user a question, or for their approval, and wait for the answer.',
    input: z.strictObject({
      question: words.describe('All that they need in order to decide.'),
      options: z.array(words).max(10).optional().describe('Likely answers.'),
    }),
    kind: 'tool',
    title: 'Ask a question',
    run({ question, options }) {
      turn.end({ reason: 'needs_input', summary: question, options });
      return { text: 'The question was put to the user. Their next message follows.' };
    },
  }),
  defineTool({
    name: 'give_up',
    description: 'End the turn because the goal cannot be reached.',
    input: z.strictObject({ reason: words.describe('What stands in the way, and what was done so far.') }),
    kind: 'tool',
    title: 'Give up',
    run({ reason }) {
      turn.end({ reason: 'failed', summary: reason });
      return { text: 'The user was told.' };
    },
  }),
  ...(host.hasWindow ? [signInTool(host, turn)] : []),
];

const endings = {
  done: 'The person says that they have signed in. Load the page again to see.',
  canceled: 'The person declined to sign in.',
  expired: 'Nobody signed in within the time allowed.',
};

const signInTool = (host: AgentHost, turn: TurnControls) =>
  defineTool({
    name: 'request_sign_in',
    description:
      'Have a person sign in to a site in a window that you cannot see, and wait until they are done. Your browser is then signed in too.',
    input: z.strictObject({
      url: z.url({ protocol: /^https?$/ }).describe("The site's sign-in page."),
      reason: words.max(500).optional().describe('Why it is needed, for the person.'),
    }),
    kind: 'tool',
    title: 'Ask a person to sign in',
    async run(input, { signal }) {
      const { url, reason } = host.secrets.redactAll(input);
      const signIn = await host.beginSignIn({ url, reason }, signal);
      const text = `Waiting for a person to sign in to ${new URL(url).host}`;
      const sign_in = { session: signIn.session, url };
      const ending = await turn.waiting({ reason: 'sign_in', text, sign_in }, signIn.ended);
      return { text: endings[ending], failed: ending !== 'done' };
    },
  });
