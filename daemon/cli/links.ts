import type { Cli } from './cli.ts';

/** Prints a link alone on standard output, and beside it how to reach a daemon that has no `public_url`. */
export async function printLink(cli: Cli, linked: { link: string }): Promise<void> {
  cli.print(linked, linked.link);
  const { hostname, port, protocol } = new URL(linked.link);
  if (protocol !== 'http:' || !port || !/^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname)) return;
  const os = await import('node:os');
  const user = process.env.SUDO_USER ?? process.env.USER;
  // The third field is the address at which this SSH session reached the machine.
  const host = process.env.SSH_CONNECTION?.split(' ')[2] ?? os.hostname();
  cli.note('\nIf your browser is on another machine, run this there first (or set public_url):');
  cli.note(`  ssh -N -L ${port}:${hostname}:${port} ${user ? `${user}@` : ''}${host}`);
}
