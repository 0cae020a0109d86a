import { startRedmine } from '../apps/redmine.ts';
import { ABSENT, button, check, click, fill, link, prose, REFUSED, select, table } from './calls.ts';

const LONG = `${prose(1200, '朝のうちに水をやり、午後は日陰に移してください。')}\n\n二つ目の段落です。`;

export async function start(front) {
  const app = await startRedmine();
  const { api } = app;
  await api('POST', '/projects.json', { project: { name: '庭園', identifier: 'garden' } });
  for (const name of ['花壇', '温室', '温室の屋根', "Café d'été"])
    await api('POST', '/projects/garden/issue_categories.json', { issue_category: { name } });
  const subjects = [
    '芝を刈る',
    "L'étiquette & 名札",
    '池の掃除',
    '肥料を買う',
    '柵の修理',
    '柵の修理の見積もり',
    '種まき',
    '種まき',
    '雑草取り',
    '落ち葉集め',
    '苗の注文',
    '鉢の移動',
  ];
  for (const subject of subjects)
    await api('POST', '/issues.json', { issue: { project_id: 'garden', subject, category_id: 1 } });

  const issues = async () => (await api('GET', '/issues.json?status_id=*&limit=100')).issues;
  const fieldsOf = (issue) => ({
    id: issue.id,
    subject: issue.subject,
    tracker: issue.tracker.name,
    status: issue.status.name,
    description: issue.description ?? '',
    category: issue.category?.name ?? '',
    hours: issue.estimated_hours ?? '',
    private: issue.is_private,
  });
  async function withNotes(issue) {
    const { journals } = (await api('GET', `/issues/${issue.id}.json?include=journals`)).issue;
    return { ...fieldsOf(issue), note: journals.map(({ notes }) => notes).join('\n') };
  }
  const jobs = {
    create: {
      path: '/projects/garden/issues/new',
      key: 'subject',
      records: async () => (await issues()).map(fieldsOf),
      calls: (values) => [
        select('トラッカー', values.tracker),
        fill('題名', values.subject),
        fill('説明', values.description),
        select('カテゴリ', values.category),
        fill('予定工数', values.hours),
        check('プライベート', values.private === 'true'),
        button('作成'),
      ],
      ...table(
        ['tracker', 'subject', 'description', 'category', 'hours', 'private'],
        ['the example', '機能', '散水機を付ける', '北側から始めます。', '花壇', '2', 'true'],
        [
          'accents and apostrophes',
          'サポート',
          `Zoë's "rosé" & 薔薇`,
          "O'Brien さんの依頼 <至急>",
          "Café d'été",
          '3',
          'true',
        ],
        ['a long text, the default tracker', 'バグ', '手入れの手順', LONG, '花壇', '4', 'true'],
        ['hours that are refused', '機能', '物置の整理', '時間は未定です。', '花壇', '-3', 'true', REFUSED],
        ['19.90, false', '機能', '小道の舗装', '砂利を敷きます。', '温室の屋根', '19.90', 'false'],
        [
          "a choice that begins another's",
          'サポート',
          '換気の点検',
          '窓が開きません。',
          '温室',
          '1.5',
          'false',
        ],
        ['a choice only in another list', '機能', '日よけを張る', '夏までに。', '高め', '5', 'true', ABSENT],
        ['a duplicate of row 5', 'サポート', '換気の点検', '窓が開きません。', '温室', '1.5', 'false'],
        [
          'a subject that is cut',
          '機能',
          prose(300, 'とても長い題名です。'),
          '題名が長すぎます。',
          '花壇',
          '6',
          'false',
          REFUSED,
        ],
        ['false as a text', 'バグ', 'センサーの値', 'false', '温室', '7', 'true'],
        ['a blank cell', '機能', '腐葉土を作る', '', '花壇', '8', 'false'],
      ),
    },
    change: {
      path: '/projects/garden/issues?set_filter=1&status_id=*&c[]=status&c[]=subject&c[]=category',
      key: 'subject',
      changes: true,
      records: async () => Promise.all((await issues()).map(withNotes)),
      calls: (values) => [
        link(values.subject),
        click({ selector: '#content > .contextual:first-child .icon-edit' }),
        select('ステータス', values.status),
        fill('予定工数', values.hours),
        fill({ selector: '#issue_notes' }, values.note),
        button('送信'),
      ],
      ...table(
        ['subject', 'status', 'hours', 'note'],
        ['the example', '芝を刈る', '進行中', '2', '今週中に終えます。'],
        ['accents and apostrophes', "L'étiquette & 名札", '解決', '3', `Zoë's "rosé" を確認`],
        ['a long text', '池の掃除', '進行中', '4', LONG],
        ['hours that are refused', '雑草取り', '解決', 'たくさん', '量が多いです。', REFUSED],
        ['19.90, false', '肥料を買う', 'フィードバック', '19.90', 'false'],
        ["begins another's subject", '柵の修理', '終了', '1.5', '釘を打ち直しました。'],
        ['only in another column', '花壇', '解決', '5', 'これはカテゴリです。', ABSENT],
        ['a subject that two issues have', '種まき', '進行中', '6', 'どちらでしょう。', REFUSED],
        ['a choice that does not exist', '落ち葉集め', '保留', '7', '雨のため。', ABSENT],
        ['the status that it has', '苗の注文', '新規', '8', 'まだ始めていません。'],
        ['a blank cell', '鉢の移動', '解決', '9', ''],
      ),
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/login') }],
    fill({ selector: '#username' }, app.user),
    fill({ selector: '#password' }, app.password, { submit: true }),
    ['wait', { text: 'ログアウト' }],
  ];
  return { app, signIn, jobs };
}
