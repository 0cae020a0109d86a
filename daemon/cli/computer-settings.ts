import { readFileSync } from 'node:fs';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ChangeSettings, Settings } from '../contract/settings.ts';
import { type Cli, COMPUTER_ARGUMENT, repeated, secretFrom, table } from './cli.ts';

const KEYS = {
  proxy: 'proxy',
  ca: 'certificates',
  languages: 'languages',
  'time-zone': 'time_zone',
  location: 'location',
  allow: 'permissions',
};

interface Flags {
  proxy?: string;
  proxyEnv?: string;
  ca?: string[];
  languages?: string;
  timeZone?: string;
  location?: Settings['location'];
  allow?: Record<string, string[]>;
  unset?: (keyof typeof KEYS)[];
}

const listOf = (text: string) => text.split(/[\s,]+/).filter(Boolean);

function location(text: string): Settings['location'] {
  const [latitude = Number.NaN, longitude = Number.NaN, ...rest] = listOf(text).map(Number);
  if (rest.length || Number.isNaN(latitude + longitude))
    throw new InvalidArgumentError('Write it like 52.52,13.40.');
  return { latitude, longitude };
}

function permission(text: string, earlier: Record<string, string[]> = {}): Record<string, string[]> {
  const [, origin, names] = /^(.+)=(.+)$/.exec(text) ?? [];
  if (!origin || !names) throw new InvalidArgumentError('Write it like https://example.com=geolocation.');
  return { ...earlier, [origin]: [...(earlier[origin] ?? []), ...listOf(names)] };
}

export function addSettingsCommand(cli: Cli, computer: Command): void {
  computer
    .command('settings')
    .description('show its settings, or change them; a change restarts it, so it must have no sessions')
    .argument(...COMPUTER_ARGUMENT)
    .option('--proxy <url>', 'send all traffic through this HTTP or SOCKS proxy')
    .option(
      '--proxy-env <variable>',
      'the same, with the address and its password in this environment variable',
    )
    .option('--ca <file>', 'trust the CAs in this PEM file; repeat it for more', repeated)
    .option('--languages <tags>', 'such as de-DE,en')
    .option('--time-zone <zone>', 'such as Europe/Berlin')
    .option(
      '--location <latitude,longitude>',
      'what sites with the geolocation permission are told',
      location,
    )
    .option('--allow <origin=permissions>', 'grant permissions to a site; repeat it for more', permission)
    .addOption(new Option('--unset <names...>', 'remove these settings').choices(Object.keys(KEYS)))
    .action(async (name: string, flags: Flags) => {
      const { settings } = cli.client().computer(name);
      const changes = {
        ...Object.fromEntries((flags.unset ?? []).map((key) => [KEYS[key], null])),
        ...((flags.proxy || flags.proxyEnv) && { proxy: flags.proxy ?? secretFrom(flags.proxyEnv ?? '') }),
        ...(flags.ca && { certificates: flags.ca.map((file) => readFileSync(file, 'utf8')) }),
        ...(flags.languages && { languages: listOf(flags.languages) }),
        ...(flags.timeZone && { time_zone: flags.timeZone }),
        ...(flags.location && { location: flags.location }),
        ...(flags.allow && { permissions: flags.allow }),
      } as ChangeSettings;
      const now = await (Object.keys(changes).length
        ? cli.progress('Applying', settings.change(changes))
        : settings.get());
      cli.print(now, await describe(now));
    });
}

async function describe({
  proxy,
  certificates,
  languages,
  time_zone,
  location,
  permissions,
}: Settings): Promise<string> {
  const { X509Certificate } = await import('node:crypto');
  const rows = [
    ...(proxy ? [['proxy', proxy]] : []),
    ...(certificates ?? []).map((pem) => ['ca', new X509Certificate(pem).subject ?? '']),
    ...(languages ? [['languages', languages.join()]] : []),
    ...(time_zone ? [['time-zone', time_zone]] : []),
    ...(location ? [['location', `${location.latitude},${location.longitude}`]] : []),
    ...Object.entries(permissions ?? {}).map(([origin, names]) => ['allow', `${origin}=${names}`]),
  ];
  return rows.length
    ? table(['SETTING', 'VALUE'], rows)
    : 'It has no settings of its own, and follows the config.';
}
