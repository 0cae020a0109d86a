import { z } from 'zod';

export const AgentConfig = z.strictObject({});
export type AgentConfig = z.output<typeof AgentConfig>;
