// Free of Zod, so that the viewer can load it.

export const MAX_PASTE_LENGTH = 1_000_000;
