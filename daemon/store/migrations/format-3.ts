import type { Migration } from './migration.ts';

/**
 * Each `runs.db` migrates its own tables when it is opened. The number alone makes an older release refuse the home,
 * since that would not know which rows were done, nor read the newer skills and exports.
 */
export const format3: Migration = {};
