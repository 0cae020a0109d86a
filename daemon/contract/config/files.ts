import { z } from 'zod';

export const ArtifactsConfig = z.strictObject({});
export type ArtifactsConfig = z.output<typeof ArtifactsConfig>;
