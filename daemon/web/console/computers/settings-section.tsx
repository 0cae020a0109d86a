import { Clock, Languages, MapPin, Network, Pencil, ShieldCheck, ToggleRight } from 'lucide';
import type { ChangeSettings, ComputerHandle, Settings } from '../../../sdk/browser.ts';
import { plural } from '../format.ts';
import { useResource } from '../hooks/resource.ts';
import { ListPanel, Row } from '../identity/list-panel.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog, type Fields, openDialog } from '../ui/dialog.tsx';
import { Field, TextArea } from '../ui/fields.tsx';

const listOf = (text: string) => text.split(/[\s,]+/).filter(Boolean);

/** Two numbers, with points or with decimal commas. */
function locationIn(text: string) {
  const found =
    /^(-?\d+(?:\.\d+)?)\s*(?:[;\s]|,\s|,(?=-?\d+\.))\s*(-?\d+(?:\.\d+)?)$/.exec(text) ??
    /^(-?\d+(?:,\d+)?)\s*(?:[;\s]|,\s)\s*(-?\d+(?:,\d+)?)$/.exec(text);
  const [latitude = Number.NaN, longitude = Number.NaN] =
    found?.slice(1).map((part) => Number(part.replace(',', '.'))) ?? [];
  if (Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180) return { latitude, longitude };
  throw new Error(
    'Give two numbers, such as 52.52, 13.40: a latitude up to 90 and a longitude up to 180. A map shows them for a place.',
  );
}

/** Each setting as a person writes it. An empty text removes it. */
const SETTINGS = [
  {
    key: 'proxy',
    icon: Network,
    label: 'Proxy',
    unset: 'None',
    hint: 'Such as http://user:password@proxy.example:3128 or socks5://…. The browser and the shells then have no other way out.',
    write: ({ proxy }: Settings) => proxy,
    read: (text: string) => text,
  },
  {
    key: 'certificates',
    icon: ShieldCheck,
    label: 'Trusted CAs',
    unset: 'The usual ones',
    hint: 'Paste certificates in PEM. They are trusted besides the usual ones.',
    lines: true,
    summary: ({ certificates = [] }: Settings) =>
      `${plural(certificates.length, 'certificate')} besides the usual ones`,
    write: ({ certificates }: Settings) => certificates?.join(''),
    read: (text: string) => [text],
  },
  {
    key: 'languages',
    icon: Languages,
    label: 'Languages',
    unset: "The daemon's",
    hint: 'Best first, such as de-DE, en.',
    write: ({ languages }: Settings) => languages?.join(', '),
    read: listOf,
  },
  {
    key: 'time_zone',
    icon: Clock,
    label: 'Time zone',
    unset: "The daemon's",
    hint: 'Such as Europe/Berlin.',
    write: ({ time_zone }: Settings) => time_zone,
    read: (text: string) => text,
  },
  {
    key: 'location',
    icon: MapPin,
    label: 'Location',
    unset: 'None',
    hint: 'Latitude and longitude, such as 52.52, 13.40. Only sites with the geolocation permission are told.',
    write: ({ location }: Settings) => location && `${location.latitude}, ${location.longitude}`,
    read: locationIn,
  },
  {
    key: 'permissions',
    icon: ToggleRight,
    label: 'Permissions',
    unset: 'All are refused',
    hint: 'A site on each line, followed by geolocation, persistent-storage or idle-detection.',
    lines: true,
    write: ({ permissions = {} }: Settings) =>
      Object.entries(permissions)
        .map(([origin, names]) => `${origin} ${names.join(' ')}`)
        .join('\n'),
    read: (text: string) =>
      Object.fromEntries(
        text
          .split('\n')
          .map(listOf)
          .flatMap(([origin, ...names]) => (origin ? [[origin, names]] : [])),
      ),
  },
];

export function SettingsSection({ computer }: { computer: ComputerHandle }) {
  const { value: settings, error } = useResource(
    (signal) => computer.settings.get({ signal }),
    [computer.name],
  );
  const edit = ({ key, label, hint, lines, write, read }: (typeof SETTINGS)[number]) => {
    const store = async (field: Fields) => {
      const text = field(key).trim();
      return computer.settings.change({ [key]: text ? read(text) : null } as ChangeSettings);
    };
    const Input = lines ? TextArea : Field;
    openDialog(
      <Dialog
        title={label}
        intro="Saving restarts the Computer, so end its sessions first. Leave it empty to remove it."
        action="Save"
        onSubmit={store}
      >
        <Input label={label} name={key} hint={hint} defaultValue={write(settings ?? {})} autofocus />
      </Dialog>,
    );
  };
  const shown = ({ write, summary, unset }: (typeof SETTINGS)[number]) =>
    (settings && write(settings) && (summary ?? write)(settings)) || unset;
  return (
    <ListPanel title="Settings" from={{ value: settings && SETTINGS, error }} none="">
      {(setting) => (
        <Row key={setting.key} icon={setting.icon} name={setting.label} detail={shown(setting)}>
          <Button label={`Change ${setting.label}`} icon={Pencil} square onPress={() => edit(setting)} />
        </Row>
      )}
    </ListPanel>
  );
}
