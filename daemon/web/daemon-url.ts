/** Where the daemon that served this page is, also behind a proxy that adds a path. */
export const daemonUrl = new URL('.', location.href).href.replace(/\/$/, '');

/** Takes a link's code out of the address bar and the history. */
export function takeLinkCode(): string | undefined {
  const code = /^#code=(.+)/.exec(location.hash)?.[1];
  if (code) history.replaceState(null, '', location.pathname);
  return code;
}

// A link opened in a tab that already shows this page changes only the fragment.
addEventListener('hashchange', () => location.hash.startsWith('#code=') && location.reload());
