import { z } from 'zod';

export const ArtifactsConfig = z.strictObject({
  /** 0 keeps an artifact until it or its Computer is deleted. */
  retention_days: z.number().min(0).max(36_500).default(0),
});
export type ArtifactsConfig = z.output<typeof ArtifactsConfig>;
