import { z } from 'zod';
import { Time } from './computers.ts';
import { SignInCheck } from './sign-in.ts';

export const MAX_IMPORTED_COOKIES = 3000;

export const KnownSignIn = SignInCheck.extend({
  origin: z.string(),
  held_at: Time.nullable().describe('When it was last seen to hold.'),
});
export type KnownSignIn = z.infer<typeof KnownSignIn>;

export const CheckSignIn = z.object({
  url: z
    .url({ protocol: /^https?$/, error: 'expected a web address such as https://example.com' })
    .max(4096)
    .describe('A page of the site. For an origin alone, the page at which it was signed in to.'),
});

export const SiteState = z.object({
  site: z.string().describe('A registrable domain, such as example.com, or a host that has none.'),
  cookies: z.int().describe('How many it has.'),
  storage: z.array(z.string()).describe('Its origins that hold localStorage or IndexedDB.'),
  sign_ins: z
    .array(KnownSignIn)
    .optional()
    .describe('The last check of each origin that has been signed in to.'),
});
export type SiteState = z.infer<typeof SiteState>;

export const SiteList = z.object({ sites: z.array(SiteState) });

export const SignedOut = SiteState.extend({
  closed_tabs: z.int().describe("The site's tabs, in all sessions."),
});
export type SignedOut = z.infer<typeof SignedOut>;

export const ImportIdentity = z.object({
  content: z
    .string()
    .describe("A Playwright storageState, a cookies.txt, or a browser extension's JSON list of cookies."),
});

export const ImportedIdentity = z.object({
  cookies: z.int().describe('How many the browser now holds.'),
  origins: z.array(z.string()).describe('Those whose localStorage was written.'),
  skipped: z.array(z.string()).describe('What was left out, and why.'),
});
export type ImportedIdentity = z.infer<typeof ImportedIdentity>;
