import { z } from 'zod';

export const Languages = z
  .array(z.string().regex(/^[a-z]{2,3}(-[a-z\d]+)*$/i, 'expected a language tag such as en-US'))
  .min(1);

function canonicalZone(timeZone: string): string | undefined {
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
    // TZ takes no offset such as +01:00.
    return /^[A-Z]/.test(known) ? known : undefined;
  } catch {
    return undefined;
  }
}

export const TimeZone = z
  .string()
  .max(64)
  .refine(canonicalZone, 'expected a time zone such as Europe/Berlin')
  // A name in another letter case would give UTC in silence. An alias stays, since a host may lack its older twin.
  .overwrite((zone) => (/^[A-Z][a-z]+\/[A-Z][a-z]/.test(zone) ? zone : (canonicalZone(zone) ?? zone)));

const ProxyUrl = z
  .string()
  .trim()
  .max(2048)
  .refine(
    (url) => /^(https?|socks(4a?|5h?)?):\/\/[^\s/?#]+\/?$/i.test(url) && URL.canParse(url),
    'expected a proxy such as http://user:password@proxy.example:3128 or socks5://…, with / ? # in a password written as %2F %3F %23',
  );

/** Those that reach neither another session nor a device. */
export const PERMISSIONS = ['geolocation', 'persistent-storage', 'idle-detection'] as const;

const Origin = z
  .url({ protocol: /^https?$/, error: 'expected a site such as https://example.com' })
  .regex(/^[^*]*$/, 'expected one site, with no wildcard');

const fields = {
  proxy: ProxyUrl.describe(
    'For the browser and the shells, which then have no other way out. Its password is never shown.',
  ),
  certificates: z.array(z.string().max(1_000_000)).max(100).describe('Further trusted CAs, in PEM.'),
  languages: Languages.max(20).describe('What sites are asked for, best first. `Intl` uses the first.'),
  time_zone: TimeZone,
  location: z.strictObject({
    latitude: z.number().min(-90).max(90),
    longitude: z.number().min(-180).max(180),
    accuracy: z.number().min(0).optional().describe('In metres; 100 by default.'),
  }),
  permissions: z
    .record(Origin, z.array(z.enum(PERMISSIONS)))
    .describe('What each origin is granted. All else is refused.'),
};

/** A Computer's own settings. What is left out comes from the config. */
export const Settings = z.object(fields).partial();
export type Settings = z.infer<typeof Settings>;

/** A key that is left out stays as it is, and `null` removes one. */
export const ChangeSettings = z.strictObject({
  proxy: fields.proxy.nullish(),
  certificates: fields.certificates.nullish(),
  languages: fields.languages
    .refine(
      (tags) => tags.every((tag) => tag.length <= 35),
      'expected language tags of at most 35 characters',
    )
    .nullish(),
  time_zone: fields.time_zone.nullish(),
  location: fields.location.nullish(),
  permissions: fields.permissions.nullish(),
});
export type ChangeSettings = z.infer<typeof ChangeSettings>;

export const SettingsReply = z.object({ settings: Settings });
