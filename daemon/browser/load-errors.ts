/** What to do about a load that failed, by Chromium's name for the cause. The first that fits is given. */
const ADVICE: [cause: RegExp, advice: string][] = [
  [
    /_CERT_AUTHORITY_INVALID/,
    "Chromium doesn't trust the site's certificate. An operator can add its CA to the Computer's settings, or a person can go past the warning in the live view.",
  ],
  [/CLIENT_AUTH/, 'The site asks for a client certificate, and a Computer has none.'],
  [
    /_CERT_/,
    "Chromium doesn't trust the site's certificate. A person can go past the warning in the live view.",
  ],
  [
    /PROXY|TUNNEL|SOCKS/,
    "The proxy failed, and not the site. Check the proxy in the Computer's settings or the config.",
  ],
  [/INVALID_AUTH_CREDENTIALS/, 'The site asks for a name and password by HTTP authentication.'],
  [
    /CONNECTION_REFUSED/,
    'Check the URL. localhost is the Computer; a port of its host must be in network.host_ports, and is reached as host.internal.',
  ],
];

export function adviceFor(cause: string): string {
  return (
    ADVICE.find(([pattern]) => pattern.test(cause))?.[1] ??
    'Check the URL, and that the Computer may reach it.'
  );
}
