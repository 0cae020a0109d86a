import { startSyncthing } from '../apps/syncthing.ts';
import { ABSENT, at, button, check, click, fill, link, prose, REFUSED, select, table } from './calls.ts';

const LONG = prose(200, 'Bilder från växthuset och köksträdgården. ');
const LABELS = [
  'Recept',
  "Zoë's crème & co",
  'Kvitton',
  'Priser 19.90',
  'Bilder 2020',
  'Bilder',
  'Musik',
  'Musik',
  'Gamla brev',
  'Gamla kartor',
  'Noter',
];
const ORDERS = {
  random: 'Slumpmässig',
  alphabetic: 'Alfabetisk',
  smallestFirst: 'Minsta först',
  largestFirst: 'Största först',
};

export async function start(front) {
  const app = await startSyncthing();
  const { api } = app;
  for (const [n, label] of LABELS.entries())
    await api('POST', '/config/folders', {
      id: `mapp-${n + 10}`,
      label,
      path: `~/mapp-${n}`,
      fsWatcherEnabled: false,
    });
  const records = async () =>
    (await api('GET', '/config/folders')).map((folder) => ({
      id: folder.id,
      code: folder.id,
      label: folder.label,
      order: ORDERS[folder.order],
      free: folder.minDiskFree.value,
      ignore: folder.ignorePerms,
      paused: folder.paused,
    }));
  const advanced = (values) => [
    link('Avancerat'),
    select({ selector: '[ng-model="currentFolder.order"]' }, values.order),
    fill({ selector: '#editFolder #minDiskFree' }, values.free),
    check({ selector: '[ng-model="currentFolder.ignorePerms"]' }, values.ignore === 'true'),
    button('Spara'),
  ];
  const path = '/';
  const jobs = {
    create: {
      path,
      key: 'code',
      records,
      calls: (values) => [
        button('Lägg till mapp'),
        fill('Mappetikett', values.label),
        fill('Mapp-ID', values.code),
        ...advanced(values),
      ],
      ...table(
        ['label', 'code', 'order', 'free', 'ignore'],
        ['the example', 'Odlingsdagbok', 'ny-201', 'Alfabetisk', '12.5', 'true'],
        ['accents and apostrophes', `Renée's "söta" ärtor & co`, 'ny-202', 'Största först', '31', 'true'],
        ['a long text', LONG, 'ny-203', 'Minsta först', '44', 'true'],
        ['a code that is taken', 'Fakturor', 'mapp-12', 'Alfabetisk', '17', 'true', REFUSED],
        ['19.90, false', 'Lökar', 'ny-204', 'Slumpmässig', '19.90', 'false'],
        ["begins another's code, false as a text", 'false', 'mapp-1', 'Alfabetisk', '8', 'true'],
        ['a choice only in another list', 'Frön', 'ny-206', 'Skicka endast', '3', 'true', ABSENT],
        ['a duplicate of row 5', 'false', 'mapp-1', 'Alfabetisk', '8', 'true', REFUSED],
        ['a number that is refused', 'Skulder', 'ny-208', 'Minsta först', '-2', 'false', REFUSED],
        ['a blank cell', '', 'ny-210', 'Största först', '4', 'true'],
      ),
    },
    change: {
      path,
      key: 'label',
      changes: true,
      records,
      calls: (values) => [click({ line: values.label }), button('Redigera'), ...advanced(values)],
      ...table(
        ['label', 'order', 'free', 'ignore'],
        ['the example', 'Recept', 'Alfabetisk', '12.5', 'true'],
        ['accents and apostrophes', LABELS[1], 'Största först', '31', 'true'],
        ['a number that is refused', 'Kvitton', 'Minsta först', '-2', 'true', REFUSED],
        ['19.90, false', 'Priser 19.90', 'Slumpmässig', '19.90', 'false'],
        ["begins another's label", 'Bilder', 'Alfabetisk', '8', 'true'],
        ['only in another column', 'mapp-14', 'Alfabetisk', '3', 'true', ABSENT],
        ['a label that two folders have', 'Musik', 'Minsta först', '6', 'true', REFUSED],
        ['a choice that does not exist', 'Gamla brev', 'Baklänges', '9', 'true', ABSENT],
        ['a duplicate of row 4', 'Bilder', 'Alfabetisk', '8', 'true'],
        ['a blank cell', 'Noter', 'Största först', '', 'true'],
      ),
    },
    each: {
      byHand: true,
      path,
      records,
      each: {
        fits: ({ word }, { label }) => label.toLowerCase().includes(word.toLowerCase()),
        becomes: (_, folder) => ({ ...folder, paused: true }),
      },
      calls: ({ word }) => [
        [
          'point',
          {
            ...at('.panel-title-text', 'Recept'),
            as: 'rows',
            where: [{ column: 'panel-title-text', test: 'contains', value: word, name: 'word' }],
          },
        ],
        click(at('.panel-title-text', 'Recept')),
        click(at('.in .panel-footer button', 'Pausa')),
      ],
      ...table(
        ['word'],
        ['the example', 'Recept'],
        ['two in a row', 'Gamla'],
        ['accents and apostrophes', "Zoë's"],
        ['only in another column', 'mapp-12'],
        ["begins another's label", 'Bilder'],
        ['19.90', '19.90'],
        ['a label that two folders have', 'Musik'],
        ['a duplicate of row 1', 'Gamla'],
      ),
    },
  };
  return {
    app,
    signIn: [
      ['navigate', { url: front.url('/?lang=sv') }],
      ['wait', { text: 'Lägg till mapp' }],
    ],
    jobs,
  };
}
