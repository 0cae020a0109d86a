import { startPrefect } from '../apps/prefect.ts';
import { ABSENT, at, button, click, fill, prose, REFUSED, see, table } from './calls.ts';

const NOTE = 'Water the north bed first, and then the pots. ';
const NAMES =
  'old_rake_2019 tap_pressure zoe-s_plot watering_plan seed_price hose_reel hose rain_limit old_rake_2020 mulch_depth trial_a trial_b_19 frost_false trial_c'.split(
    ' ',
  );

export async function start() {
  const app = await startPrefect();
  const { api } = app;
  for (const name of NAMES) await api('POST', '/variables/', { name, value: 'unchecked' });
  const records = async () =>
    (await api('POST', '/variables/filter', {})).map(({ id, name, value, tags }) => {
      return { id, name, value, tag: `${tags}` };
    });
  const path = '/v2/variables';
  // The editor takes JSON.
  const details = ({ value, tag }) => [
    fill({ selector: '[role=dialog] .cm-content' }, `"${value}"`),
    fill({ selector: '[name=tags]' }, tag, { submit: true }),
  ];
  const jobs = {
    create: {
      path,
      key: 'name',
      records,
      calls: (values) => [
        button('Add variable'),
        fill('Name', values.name),
        ...details(values),
        button('Create'),
      ],
      ...table(
        ['name', 'value', 'tag'],
        ['the example', 'sprinkler', 'every morning', 'lawn'],
        ['accents and apostrophes', 'gnome', "Renée's naïve <M> & co", "l'été"],
        ['a long text', 'routine', prose(1500, NOTE), 'daily'],
        ['a name that is taken', 'rain_limit', 'twelve', 'weather', REFUSED],
        ['19.90, false', 'bulb_price', '19.90', 'false'],
        ["begins another's name", 'mulch', 'bark', 'beds'],
        ["another's value as the name", 'unchecked', 'hose', 'odd'],
        ['a duplicate of row 5', 'mulch', 'bark', 'beds', REFUSED],
        ['a value that is too long', 'diary', prose(5200, NOTE), 'long', REFUSED],
        ['a blank cell', 'dibber', 'wooden', ''],
      ),
    },
    change: {
      path,
      key: 'name',
      changes: true,
      records,
      calls: (values) => [
        fill('Search variables', values.name),
        see('Page 1 of 1'),
        button('Open menu', { row: values.name }),
        click('Edit'),
        ...details(values),
        button('Save'),
      ],
      ...table(
        ['name', 'value', 'tag'],
        ['the example', 'tap_pressure', 'three bars', 'plumbing'],
        ['accents and apostrophes', 'zoe-s_plot', "Zoë's crème <M> & co", "l'été"],
        ['a long text', 'watering_plan', prose(1500, NOTE), 'daily'],
        ['a value that is no JSON', 'mulch_depth', 'two " deep', 'beds', REFUSED],
        ['19.90, false', 'seed_price', '19.90', 'false'],
        ["begins another's name", 'hose', 'green', 'shed'],
        ['only in another column', 'plumbing', 'a tag', 'odd', ABSENT],
        ['a duplicate of row 5', 'hose', 'green', 'shed'],
        ["only the start of another's name", 'frost', 'half a name', 'cold', ABSENT],
        ['a blank cell', 'rain_limit', 'twenty', ''],
      ),
    },
    each: {
      byHand: true,
      path,
      records,
      each: { fits: ({ word }, { name }) => name.includes(word), becomes: () => undefined },
      calls: ({ word }) => [
        [
          'point',
          {
            ...at('td', 'frost_false'),
            as: 'rows',
            where: [{ column: 'Name', test: 'contains', value: word, name: 'word' }],
          },
        ],
        click(at('td button[aria-haspopup]', undefined, 'frost_false')),
        click(at('[role=menuitem]', 'Delete')),
        click(at('[role=alertdialog] button', 'Delete')),
      ],
      ...table(
        ['word'],
        ['the example', 'frost'],
        ['three in a row', 'trial'],
        ['on two pages', 'old_rake'],
        ['only in another column', 'wooden'],
        ["begins another's name", 'hose'],
        ['accents and apostrophes', "zoë's"],
        ['a duplicate of row 1', 'trial'],
        ['19.90', '19.90'],
      ),
    },
  };
  return { app, signIn: [], jobs };
}
