import { parse } from 'csv-parse/sync';
import { startMlflow } from '../apps/mlflow.ts';
import { ABSENT, at, button, click, fill, link, prose, REFUSED, table } from './calls.ts';

const NOTE = 'Trained on the spring readings, without the north bed. ';
const NAMES = ['Frost', "Zoë's crème & co", 'Yield', 'Price 19.90', 'Rain gauge', 'Rain', 'Blight', 'Weeds'];

export async function start(front) {
  const app = await startMlflow();
  const { api } = app;
  for (const name of NAMES) {
    const tags = [{ key: 'owner', value: 'Beekeeper' }];
    await api('POST', '/registered-models/create', { name, description: 'Unchecked', tags });
    const kind = [{ key: 'mlflow.experimentKind', value: 'custom_model_development' }];
    const { experiment_id } = await api('POST', '/experiments/create', { name, tags: kind });
    for (const n of [1, 2])
      await api('POST', '/runs/create', {
        experiment_id,
        run_name: `${name} ${n}`,
        start_time: Date.now() + n,
      });
  }
  const experiments = async () =>
    (await api('GET', '/experiments/search?max_results=100')).experiments.map((each) => ({
      id: each.experiment_id,
      name: each.name,
      location: each.artifact_location.startsWith('mlflow-artifacts') ? '' : each.artifact_location,
    }));
  const models = async () =>
    (await api('GET', '/registered-models/search')).registered_models.map(({ name, description = '' }) => {
      return { id: name, name, description };
    });
  const jobs = {
    create: {
      path: '/#/experiments',
      key: 'name',
      records: experiments,
      calls: (values) => [
        button('Create'),
        fill('Experiment Name', values.name),
        fill('Artifact Location', values.location),
        click({ selector: '[role=dialog] button[class*=primary]' }),
      ],
      ...table(
        ['name', 'location'],
        ['the example', 'Germination', '/srv/seedlings'],
        ['accents and apostrophes', `Renée's "naïve" Bayes & co`, "/srv/l'été"],
        ['a long text', prose(200, NOTE), '/srv/long'],
        ['a name that is taken', 'Yield', '/srv/again', REFUSED],
        ['19.90, false', '19.90', '/srv/false'],
        ["begins another's name", 'Bli', '/srv/short'],
        ['only in another list', 'Beekeeper', '/srv/bees'],
        ['a duplicate of row 5', 'Bli', '/srv/short', REFUSED],
        ['a name that is too long', prose(600, 'A name without an end. '), '/srv/endless', REFUSED],
        ['a blank cell', 'Compost', ''],
      ),
    },
    change: {
      byHand: true,
      path: '/#/models',
      key: 'name',
      changes: true,
      records: models,
      calls: (values) => [
        fill(at('[data-testid=model-search-input]'), values.name, { submit: true }),
        click(at('a', values.name)),
        click(at('button', 'Edit')),
        fill(at('[data-testid=text-area]'), values.description),
        click(at('button', 'Save')),
      ],
      ...table(
        ['name', 'description'],
        ['the example', 'Frost', 'Warns a night ahead'],
        ['accents and apostrophes', NAMES[1], `Größe <M>, "l'été" & 50% off`],
        ['a long text', 'Yield', `${prose(1500, NOTE)}\n\nA second paragraph.`],
        ['only in another column', 'Beekeeper', 'This is a tag', ABSENT],
        ['19.90', 'Price 19.90', '19.90'],
        ["begins another's name, false", 'Rain', 'false'],
        ["only the start of another's name", 'Bli', 'Half a name', ABSENT],
        ['a duplicate of row 5', 'Rain', 'false'],
        ['a blank cell', 'Weeds', ''],
      ),
    },
    export: {
      path: '/#/experiments',
      records: experiments,
      exported: ({ name }, file) =>
        `${parse(file, { columns: true }).map(({ Name }) => Name)}` === `${name} 2,${name} 1`,
      calls: ({ name }) => [
        button('Model training'),
        link(name),
        ['wait', { text: `${name} 1` }],
        button('More options'),
        click('Download 2 runs'),
      ],
      ...table(
        ['name'],
        ['the example', 'Frost'],
        ['accents and apostrophes', NAMES[1]],
        ['only in another list', 'Beekeepers', ABSENT],
        ['19.90', 'Price 19.90'],
        ["begins another's name", 'Rain'],
        ["only the start of another's name", 'Wee', ABSENT],
        ['a duplicate of row 4', 'Rain'],
        ['the newest', 'Weeds'],
      ),
    },
  };
  // A first visit shows a notice.
  const signIn = [
    ['navigate', { url: front.url('/#/models') }],
    button('Try it now', { timeout_ms: 60_000 }),
  ];
  return { app, signIn, jobs };
}
