import { z } from 'zod';
import { Name, Time } from './computers.ts';

export const BeginSignIn = z
  .object({
    url: z
      .url({ protocol: /^https?$/, error: 'expected a web address such as https://example.com/login' })
      .max(65_536)
      .optional()
      .describe('Makes a blind session at this page, and destroys it when the sign-in ends'),
    session: Name.optional().describe('In place of `url`: a blind session that you made, and will destroy'),
    reason: z.string().max(500).optional().describe('Shown to the person'),
    expires_in_seconds: z
      .int()
      .min(1)
      .max(86_400)
      .optional()
      .describe('How long the link waits to be opened; 900 by default'),
  })
  .refine(({ url, session }) => (url === undefined) !== (session === undefined), {
    error: 'expected either `url` or `session`',
  });
export type BeginSignIn = z.infer<typeof BeginSignIn>;

export const SignInEnding = z.enum(['done', 'canceled', 'expired']);
export type SignInEnding = z.infer<typeof SignInEnding>;

export const SignInCheck = z.object({
  state: z
    .enum(['signed_in', 'signed_out', 'unknown'])
    .describe('`signed_out`: a new tab is asked to sign in. `unknown`: its page showed neither.'),
  message: z.string(),
  checked_at: Time,
});
export type SignInCheck = z.infer<typeof SignInCheck>;

export const SignInInfo = z.object({
  session: z.string().describe('Its blind session, by whose name the routes find it'),
  state: z.enum(['waiting', 'opened', ...SignInEnding.options]).describe('`opened` once its link was used'),
  site: z.string().nullable().describe('The host of the `url` that it began with'),
  reason: z.string().nullable(),
  expires_at: Time,
  ended_at: Time.nullable(),
  cause: z.string().optional().describe("Why it was canceled, if that was nobody's choice"),
  check: SignInCheck.optional().describe('What a new tab met when Done was last pressed'),
});
export type SignInInfo = z.infer<typeof SignInInfo>;

export const LinkedSignIn = SignInInfo.extend({ link: z.string().describe('Opens once; shown once') });
export type LinkedSignIn = z.infer<typeof LinkedSignIn>;

export const SignInReply = z.object({ sign_in: SignInInfo });
export const LinkedSignInReply = z.object({ sign_in: LinkedSignIn });
export const SignInList = z.object({ sign_ins: z.array(SignInInfo) });
export const SignInQuery = z.object({
  wait_seconds: z.coerce.number().int().min(0).max(25).default(0).describe('Holds the answer until a change'),
});

/** What the person's page gets for its link. It is good for this sign-in's window, and for nothing else. */
export const SignInPass = SignInInfo.pick({ site: true, reason: true }).extend({
  pass: z.string(),
  computer: z.string(),
});
export type SignInPass = z.infer<typeof SignInPass>;

export const DoneRequest = z.object({
  stay_if_signed_out: z
    .boolean()
    .optional()
    .describe('If a new tab is still asked to sign in, the window stays and the sign-in goes on'),
});
export type DoneRequest = z.infer<typeof DoneRequest>;

export const PassRequest = z.object({ pass: z.string() });
export const FinishRequest = PassRequest.extend({
  state: SignInEnding.exclude(['expired']),
  sign_out: z
    .boolean()
    .optional()
    .describe('Also remove the cookies and storage of the sites that `/login/stakes` names'),
});
export const PassDone = PassRequest.extend(DoneRequest.shape);
export const Finished = SignInInfo.pick({ state: true, check: true });
export const Stakes = z.object({
  used: z.boolean().describe('Whether anyone has clicked or typed in the window'),
  sites: z.array(z.string()).describe('Those that `sign_out` would sign the Computer out of'),
});
export type Stakes = z.infer<typeof Stakes>;
export const PassView = z.object({ token: z.string().describe('A `dt_` token') });
