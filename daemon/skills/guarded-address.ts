/** A token against forgery in an address says that to load it changes something. */
export const hasGuard = (url: string): boolean =>
  /[?&][\w-]*(nonce|[cx]srf|sesskey|sectok|authenticity|token)[\w-]*=/i.test(url);
