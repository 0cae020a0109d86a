import { z } from 'zod';
import { Time } from './computers.ts';

export const KeyInfo = z.object({
  id: z.string(),
  name: z.string(),
  created_at: Time,
  expires_at: Time.nullable(),
});
export type KeyInfo = z.infer<typeof KeyInfo>;

export const CreatedKey = KeyInfo.extend({ token: z.string().describe('A `pk_` token, shown once') });
export type CreatedKey = z.infer<typeof CreatedKey>;

export const CreateKey = z.object({ name: z.string().max(256).default('').describe('What the key is for') });
export const KeyReply = z.object({ key: CreatedKey });
export const KeyList = z.object({ keys: z.array(KeyInfo) });
