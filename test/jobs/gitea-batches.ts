import { ABSENT, button, check, click, fill, link, prose, REFUSED, select, table } from './calls.ts';

const REPO = '/repos/ada/orchard';
const NOTE = 'Thin the fruit in June, and prop the heavy boughs. ';

export async function batchJobs({ api }) {
  await api('POST', '/user/repos', { name: 'orchard', auto_init: true });
  for (const title of ['Spring', 'Summer', 'Summer fair', "Fête d'automne"])
    await api('POST', `${REPO}/milestones`, { title });
  const titles = [
    'Graft the pears',
    `Zoë's "crème" apples & co`,
    'Thin the plums',
    'Price the cider',
    'Mend the fence',
    'Mend the fence post',
    'Order crates',
    'Order crates',
    'Net the cherries',
    'Paint the shed',
  ];
  for (const title of titles) await api('POST', `${REPO}/issues`, { title, body: 'Ask the beekeeper' });

  async function withComments({ number, title, milestone }) {
    const comments = await api('GET', `${REPO}/issues/${number}/comments`);
    return {
      id: number,
      issue: title,
      milestone: milestone?.title ?? '',
      comment: comments.map(({ body }) => body).join('\n'),
    };
  }
  async function withLabels({ id, name, description, private: hidden, default_branch: branch }) {
    const labels = await api('GET', `/repos/ada/${name}/labels`);
    const set = labels.some((label) => label.name.includes('/')) ? 'Advanced' : 'Default';
    return { id, name, description, private: hidden, branch, labels: labels.length ? set : '' };
  }
  return {
    create: {
      path: '/repo/create',
      key: 'name',
      records: async () => Promise.all((await api('GET', '/user/repos?limit=50')).map(withLabels)),
      calls: (values) => [
        fill('Repository Name', values.name),
        check('Make repository private', values.private === 'true'),
        fill('Description', values.description),
        select('Issue Labels', values.labels),
        fill('Default Branch', values.branch),
        button('Create Repository'),
      ],
      ...table(
        ['name', 'description', 'private', 'labels', 'branch'],
        ['the example', 'quince', 'Notes on jelly', 'true', 'Advanced', 'trunk'],
        [
          'accents and apostrophes',
          'medlar',
          `Renée's "naïve" <b>list</b> & żółć`,
          'true',
          'Default',
          'stem',
        ],
        ['a long text', 'damson', prose(1500, NOTE), 'true', 'Advanced', 'bough'],
        ['a name that is refused', 'crab apple!', 'Too sour', 'true', 'Default', 'twig', REFUSED],
        ['19.90, false', 'prices', '19.90', 'false', 'Default', 'main'],
        ["begins another's name, false as a text", 'orch', 'false', 'true', 'Advanced', 'shoot'],
        ['a choice only in another list', 'walnut', 'Slow to bear', 'true', 'MIT', 'limb', ABSENT],
        ['a duplicate of row 5', 'orch', 'false', 'true', 'Advanced', 'shoot', REFUSED],
        ['a description that is cut', 'mulberry', prose(2100, NOTE), 'false', 'Default', 'spur', REFUSED],
        ['a blank cell', 'hazel', '', 'true', 'Default', 'rod'],
      ),
    },
    // Two commits: the milestone is saved as it is chosen.
    change: {
      path: '/ada/orchard/issues',
      key: 'issue',
      changes: true,
      records: async () =>
        Promise.all((await api('GET', `${REPO}/issues?state=all&limit=50`)).map(withComments)),
      calls: (values) => [
        link(values.issue),
        click('Milestone'),
        click(values.milestone),
        fill({ selector: '#comment-form textarea' }, values.comment),
        button('Comment'),
      ],
      ...table(
        ['issue', 'milestone', 'comment'],
        ['the example', 'Graft the pears', 'Spring', 'The scions are cut'],
        ['accents and apostrophes', `Zoë's "crème" apples & co`, "Fête d'automne", "Größe: l'été, żółć"],
        ['a long text', 'Thin the plums', 'Spring', `${prose(1500, NOTE)}\n\nA second paragraph.`],
        ['19.90', 'Price the cider', 'Summer fair', '19.90'],
        ["begins another's title and choice, false", 'Mend the fence', 'Summer', 'false'],
        ['only in another column', 'Ask the beekeeper', 'Spring', 'This is a body', ABSENT],
        ['a title that two issues have', 'Order crates', 'Summer', 'Which one?', REFUSED],
        ['a choice that does not exist', 'Net the cherries', 'Winter', 'Before the birds', ABSENT],
        ['a blank cell', 'Paint the shed', 'Spring', ''],
      ),
    },
  };
}
