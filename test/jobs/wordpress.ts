import { decodeHTML } from 'entities';
import { startWordPress } from '../apps/wordpress.ts';
import {
  ABSENT,
  at,
  button,
  check,
  click,
  fill,
  press,
  prose,
  REFUSED,
  see,
  select,
  table,
} from './calls.ts';

const LONG = prose(1500, 'Riega por la mañana y deja la maceta a la sombra. ');
const TITLES = [
  'Tulipanes',
  'Piñas de Zoë & cía',
  'Dalias',
  'Precio 19.90',
  'Seto alto',
  'Seto',
  'Siembra',
  'Siembra',
  'Abono viejo',
  'Banco viejo',
  'Pozo viejo',
  'Oferta de mayo',
  'Oferta de junio',
  'Césped',
];
const STATES = { publish: 'Publicada', pending: 'Pendiente de revisión', draft: 'Borrador', trash: 'trash' };

export async function start(front) {
  const app = await startWordPress();
  await app.php(`wp_delete_post(1, true); wp_insert_term('Huerto urbano', 'post_tag');
    foreach (${JSON.stringify(TITLES)} as $n => $title)
      wp_insert_post(['post_title' => $title, 'post_status' => 'publish', 'post_author' => 1, 'post_date' => '2026-05-' . (10 + $n)]);`);
  const posts = async (states) =>
    (
      await app.php(`return array_map(fn ($post) => [
        $post->ID, $post->post_title, $post->post_content, $post->post_status, is_sticky($post->ID),
        wp_get_post_tags($post->ID, ['fields' => 'names'])
      ], get_posts(['numberposts' => -1, 'post_status' => ${JSON.stringify(states)}]));`)
    ).map(([id, title, text, state, sticky, tags]) => ({
      id,
      title: decodeHTML(title),
      text: decodeHTML(text.replace(/<.*?>/g, '')).trim(),
      state: STATES[state],
      sticky,
      tag: decodeHTML(`${tags}`),
    }));
  const path = '/wp-admin/edit.php';
  const jobs = {
    create: {
      drafts: true,
      path: '/wp-admin/post-new.php',
      key: 'title',
      always: { state: STATES.publish },
      records: () => posts(['publish', 'draft']),
      calls: (values) => [
        fill({ role: 'textbox', name: 'Add title' }, values.title),
        click({ selector: '.block-editor-default-block-appender__content' }),
        ['type', { text: values.text }],
        click({ line: 'button "Entrada"' }),
        check('Stick to the top of the blog', values.sticky === 'true'),
        button('Publish'),
        click({ selector: '.editor-post-publish-panel .editor-post-publish-button' }),
        see('is now live'),
      ],
      ...table(
        ['title', 'text', 'sticky'],
        ['the example', 'Tomates en rama', 'Se podan dos veces por semana.', 'true'],
        ['accents and apostrophes', `El "jardín" de O'Neill & Peña`, "Tamaño <M>, l'été al 50%", 'true'],
        ['a long text', 'Calabazas', LONG, 'true'],
        ['19.90, false', 'Bulbos', '19.90', 'false'],
        ["begins another's title, false as a text", 'Tuli', 'false', 'true'],
        ["another's title as the text", 'Huerta', 'Dalias', 'false'],
        ['a title that is taken', 'Césped', 'Un segundo césped.', 'false'],
        ['a duplicate of row 4', 'Tuli', 'false', 'true'],
        ['a blank cell', 'Rábanos', '', 'true'],
      ),
    },
    change: {
      byHand: true,
      path,
      key: 'title',
      changes: true,
      records: () => posts(['publish', 'pending', 'draft']),
      calls: (values) => [
        fill(at('#post-search-input'), values.title, { submit: true }),
        ['hover', at('.row-title', values.title)],
        click(at('button.editinline', undefined, values.title)),
        fill(at('.inline-editor .tax_input_post_tag'), values.tag),
        select(at('.inline-editor [name=_status]'), values.state),
        check(at('.inline-editor [name=sticky]'), values.sticky === 'true'),
        click(at('.inline-editor button.save')),
      ],
      ...table(
        ['title', 'tag', 'state', 'sticky'],
        ['the example', 'Tulipanes', 'Primavera', STATES.pending, 'true'],
        ['accents and apostrophes', TITLES[1], "Año d'été & más", STATES.draft, 'true'],
        [
          'a tag that is too long',
          'Dalias',
          prose(300, 'Una etiqueta sin fin. '),
          STATES.draft,
          'true',
          REFUSED,
        ],
        ['19.90, false, the state that it has', 'Precio 19.90', '19.90', STATES.publish, 'false'],
        ["begins another's title and tag", 'Seto', 'Huerto', STATES.pending, 'true'],
        ['only in another column', 'ada', 'Autora', STATES.draft, 'true', ABSENT],
        ['a title that two posts have', 'Siembra', 'Cuál', STATES.draft, 'true', REFUSED],
        ['a choice that does not exist', 'Pozo viejo', 'Agua', 'Archivada', 'true', ABSENT],
        ['a duplicate of row 4', 'Seto', 'Huerto', STATES.pending, 'true'],
        ['false as a text', 'Banco viejo', 'false', STATES.draft, 'false'],
        ['a blank cell', 'Abono viejo', '', STATES.pending, 'true'],
      ),
    },
    each: {
      path,
      records: () => posts(Object.keys(STATES)),
      each: {
        fits: ({ word }, { title }) => title.toLowerCase().split(' ').includes(word.toLowerCase()),
        // WordPress unsticks what it trashes.
        becomes: (_, post) => ({ ...post, state: 'trash', sticky: false }),
      },
      calls: () => [
        ...['Oferta de junio', 'Oferta de mayo'].map((row) => check({ role: 'checkbox', row })),
        select({ selector: '#bulk-action-selector-top' }, 'Mover a la papelera'),
        click({ selector: '#doaction' }),
      ],
      ...table(
        ['word'],
        ['the example', 'Oferta'],
        ['three in a row', 'viejo'],
        ['accents', 'Zoë'],
        ['only in another column', 'ada'],
        ["only the start of another's title", 'Dal'],
        ['19.90', '19.90'],
        ['a title that two posts have', 'Siembra'],
        ['a duplicate of row 1', 'viejo'],
      ),
    },
  };
  // A first visit to the editor shows a guide.
  const signIn = [
    ['navigate', { url: front.url('/wp-login.php') }],
    fill({ selector: '#user_login' }, app.user),
    fill({ selector: '#user_pass' }, app.password, { submit: true }),
    ['wait', { selector: '#adminmenu' }],
    ['navigate', { url: front.url(jobs.create.path) }],
    ['wait', { selector: '.components-guide', timeout_ms: 60_000 }],
    press('Escape'),
    ['wait', { duration_ms: 4000 }],
  ];
  return { app, signIn, jobs };
}
