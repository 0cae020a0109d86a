import { z } from 'zod';

export const MAX_VAULT_ENTRIES = 1000;

export const VaultName = z
  .string()
  .regex(
    /^[A-Za-z_]\w{0,63}$/,
    'expected up to 64 letters, digits and underscores, not starting with a digit',
  );

const Line = z
  .string()
  .max(4096)
  .regex(/^[^\r\n\0]+$/, 'expected one line of text');

const WebUrl = z
  .url({ protocol: /^https?$/, error: 'expected an address such as https://example.com' })
  .max(4096)
  .regex(/^[^/]*\/\/[^/@*]*(\/|$)/, 'expected one site, with no wildcard and no password in its address');

const Origins = z
  .array(WebUrl)
  .min(1)
  .max(32)
  .describe('The only origins that are given the value. Scheme, host and port must all match.');

export const SetVaultEntry = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('password'),
    value: Line.describe('It is typed only into password fields.'),
    origins: Origins,
    username: Line.optional().describe('No secret: it is listed, and the agent is told it.'),
    url: WebUrl.optional().describe('The sign-in page. By default, the first origin and its sign-in link.'),
  }),
  z.strictObject({
    type: z.literal('totp'),
    value: Line.describe(
      'The seed in Base32, or an otpauth:// address. The current code is what gets typed.',
    ),
    origins: Origins,
    username: Line.optional(),
  }),
  z.strictObject({
    type: z.literal('http'),
    value: Line.describe("The password that answers the origins' HTTP challenges."),
    origins: Origins,
    username: Line,
  }),
]);
export type SetVaultEntry = z.infer<typeof SetVaultEntry>;

/** All that is ever told of an entry. */
export const VaultEntry = z.object({
  name: z.string(),
  type: z.enum(['password', 'totp', 'http']),
  origins: z.array(z.string()),
  username: z.string().optional(),
  url: z.string().optional(),
  updated_at: z.iso.datetime(),
});
export type VaultEntry = z.infer<typeof VaultEntry>;

export const VaultEntries = z.object({ entries: z.array(VaultEntry) });

export const VaultReset = z.object({
  set_aside: z.array(z.string()).describe('The files that could not be opened, under their new names.'),
});
export type VaultReset = z.infer<typeof VaultReset>;

export const VaultSignIn = z.object({
  status: z
    .enum(['signed_in', 'refused', 'unconfirmed', 'no_form'])
    .describe(
      '`signed_in`: the site took the password, and a new tab is no longer asked to sign in. `refused`: it asked for the same thing again. `unconfirmed`: something was sent, but no sign-in was seen to come of it. `no_form`: nothing was sent.',
    ),
  message: z.string().describe("What happened, with the site's own words."),
  url: z.string().describe('The last page, less its query.'),
});
export type VaultSignIn = z.infer<typeof VaultSignIn>;
