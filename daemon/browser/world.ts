/**
 * The name of the daemon's isolated world. A page's own scripts can neither see nor change what runs there.
 * There is only one, since each world makes every document dearer.
 */
export const WORLD = 'conifer';
