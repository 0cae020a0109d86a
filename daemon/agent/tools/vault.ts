import { z } from 'zod';
import { defineTool, type Tool, type ToolHost } from './tool.ts';

const MOST_LISTED = 50;

/** Absent while the vault has no password, which keeps the list of tools short. */
export function vaultTools(host: ToolHost): Tool[] {
  const accounts = host
    .passwords()
    .map(({ name, username, origins }) => `${name} (${username ? `${username} at ` : ''}${origins[0]})`);
  if (!accounts.length) return [];
  return [
    defineTool({
      name: 'sign_in',
      description: `Sign in to a site with a stored password and one-time code, in a window that you cannot see. Then reload your page. Stored: ${accounts.slice(0, MOST_LISTED).join(', ')}.`,
      input: z.strictObject({ name: z.string().describe("The stored password's name.") }),
      kind: 'tool',
      title: 'Sign in with a stored password',
      async run({ name }, { signal }) {
        const { status, message } = await host.signIn(name, signal);
        const advice = status === 'refused' ? ' Do not try again: the site may lock the account.' : '';
        // With no form, as when it is signed in already, nothing was tried and nothing went wrong.
        if (status === 'no_form') return { text: `Nothing was entered. ${message} Load your page to see.` };
        const failed = status !== 'signed_in';
        return { text: message + advice, failed, reason: failed ? message : undefined };
      },
    }),
  ];
}
