import { z } from 'zod';

export const Passkey = z.object({
  id: z.string().describe('The credential id, in base64url.'),
  rp_id: z.string().describe('The site that it signs in to.'),
  user_handle: z.string(),
  user_name: z.string().optional(),
  user_display_name: z.string().optional(),
  approved_by: z.enum(['operator', 'person']),
  created_at: z.iso.datetime(),
  last_used_at: z.iso.datetime().optional(),
  revoked_at: z.iso.datetime().optional().describe('When the site said that it no longer accepts it.'),
});
export type Passkey = z.infer<typeof Passkey>;

export const Passkeys = z.object({ credentials: z.array(Passkey) });

/** A site's request to create a passkey, which waits for a decision. */
export const PasskeyCeremony = z.object({
  id: z.string(),
  kind: z.literal('create'),
  rp_id: z.string(),
  origin: z.string().describe('The page that asks, as the browser knows it.'),
  user_name: z.string().optional(),
  user_display_name: z.string().optional(),
  session: z.string(),
  created_at: z.iso.datetime(),
  expires_at: z.iso.datetime(),
});
export type PasskeyCeremony = z.infer<typeof PasskeyCeremony>;

export const PasskeyCeremonies = z.object({ ceremonies: z.array(PasskeyCeremony) });

export const PasskeyDecision = z.object({ decision: z.enum(['approve', 'deny']) });
export type PasskeyDecision = z.infer<typeof PasskeyDecision>;

export const PasskeyDecided = z.object({
  credential: Passkey.optional().describe('After an approval: the passkey, which is on disk.'),
});

export const PasskeyIntent = z.object({
  rp_id: z.hostname().max(253).describe('The site, such as example.com.'),
  user_name: z.string().max(256).optional().describe('Whose passkey signs in, if the site has several.'),
});
export type PasskeyIntent = z.infer<typeof PasskeyIntent>;

export const PasskeyIntended = z.object({
  rp_id: z.string(),
  may_create: z.boolean().describe("Whether the site's next new passkey is approved already."),
  expires_at: z.iso.datetime(),
});
export type PasskeyIntended = z.infer<typeof PasskeyIntended>;
