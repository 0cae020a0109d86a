import { z } from 'zod';

/** A file of the home that was found damaged. It is listed until an operator dismisses it. */
export const Damage = z.object({
  file: z.string().describe('Its path in the home'),
  computer_id: z.string().nullable().describe('Null for a file of the whole home'),
  problem: z.string().describe('What is wrong with it, such as "is empty"'),
  outcome: z.string().describe('What was done about it, and what is lost'),
  kept_as: z.string().nullable().describe('Where in the home the damaged content is kept'),
  found_at: z.string(),
});
export type Damage = z.infer<typeof Damage>;
