import { z } from 'zod';

export const BrowserConfig = z.strictObject({});
export type BrowserConfig = z.output<typeof BrowserConfig>;
