/** A token against forgery in an address says that to load it changes something. */
export const hasGuard = (url: string): boolean => hasPlainGuard(url) || /[?&][\w-]*token[\w-]*=/i.test(url);

/** Without the mere word "token", which may be a list's cursor or a session's name. */
export const hasPlainGuard = (url: string): boolean =>
  /[?&][\w-]*(nonce|[cx]srf|sesskey|sectok|authenticity)[\w-]*=/i.test(url);
