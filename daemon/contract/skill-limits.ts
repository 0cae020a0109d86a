// Free of Zod, so that the CLI can load it cheaply.
export const MAX_FOLDER_BYTES = 4 * 1024 * 1024;
export const MAX_FOLDER_FILES = 200;
