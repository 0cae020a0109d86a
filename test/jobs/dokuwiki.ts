import { startDokuWiki } from '../apps/dokuwiki.ts';
import { ABSENT, button, check, fill, link, prose, REFUSED, table } from './calls.ts';

const LONG = `${prose(1500, 'Toprak kuruyunca sabah erkenden sulanır, öğleden sonra gölgede tutulur. ')}\n\nİkinci paragraf.`;
const TOO_LONG = prose(300, 'Bu özet günlüğe sığmayacak kadar uzun. ');

export async function start(front) {
  const app = await startDokuWiki();
  const pages = 'lale sardunya zambak menekse nergis yasemin biber biberiye kekik papatya defne'.split(' ');
  await app.write({
    start: 'Bahçe defterine hoş geldiniz.',
    ...Object.fromEntries(pages.map((page, n) => [page, `Tarh ${n + 1} için henüz not yok.`])),
    komsular: 'Yan bahçede manolya var.',
  });
  const records = () => app.pages().map((page) => ({ id: page.page, ...page }));
  // This link has one name until the pointer is on it, and then another.
  const edit = (name) => [['hover', { selector: '#dokuwiki__pagetools a[accesskey=e]' }], link(name)];
  const write = ({ text, summary }) => [
    fill({ selector: '#wiki__text' }, text),
    fill('Özeti düzenle', summary),
  ];
  const jobs = {
    create: {
      path: '/doku.php',
      key: 'page',
      records,
      calls: (values) => [
        ['navigate', { url: front.url(`/doku.php?id=${values.page}`) }],
        ...edit('Bu sayfayı oluştur'),
        ...write(values),
        button('Kaydet'),
      ],
      ...table(
        ['page', 'text', 'summary'],
        ['the example', 'domates', 'Haftada iki kez sulanır.', 'ilk notlar'],
        [
          'accents and apostrophes',
          'Şeker Pancarı',
          `İzmir'den gelen "çiğ" tohum & gübre`,
          "Ayşe'nin notu",
          { stored: { page: 'seker_pancari' } },
        ],
        ['a long text', 'kabak', LONG, 'uzun bakım yazısı'],
        ['a blocked word', 'marul', 'Tohumlar kumarhane yanındaki dükkandan.', 'satıcı', REFUSED],
        ['19.90', 'fiyat', '19.90', 'paket fiyatı'],
        ['false', 'organik', 'false', 'sertifika durumu'],
        ["begins another's name", 'yase', 'Kısaltma için ayrıldı.', 'kısa ad'],
        ['a duplicate', 'defne', 'Bu sayfa zaten vardı.', 'ikinci kez', REFUSED],
        ['a summary that is cut', 'havuc', 'Derin toprak ister.', TOO_LONG, REFUSED],
        ["another page's name as the text", 'ortanca', 'komsular', 'bkz. yan bahçe'],
        // DokuWiki writes "created" for a new page that has no summary.
        ['a blank cell', 'turp', 'Üç haftada yetişir.', '', { stored: { summary: 'oluşturuldu' } }],
      ),
    },
    change: {
      path: '/doku.php',
      key: 'page',
      changes: true,
      records,
      calls: (values) => [
        fill({ selector: '#qsearch__in' }, values.page, { submit: true }),
        link(values.page, { within: 'Uyan sayfalar:' }),
        ...edit('Sayfayı düzenle'),
        ...write(values),
        check('Küçük Değişiklikler', values.minor === 'true'),
        button('Kaydet'),
      ],
      ...table(
        ['page', 'text', 'summary', 'minor'],
        ['the example', 'lale', 'Soğanlar kasımda dikilir.', 'dikim zamanı', 'true'],
        [
          'accents and apostrophes',
          'sardunya',
          `Çağrı'nın "kırmızı" çiçeği & saksısı`,
          "Ömer'in düzeltmesi",
          'true',
        ],
        ['a long text, false', 'zambak', LONG, 'ayrıntılı bakım', 'false'],
        ['a blocked word', 'menekse', 'Fideler kumarhane bahçesinden.', 'kaynak', 'true', REFUSED],
        ['19.90', 'nergis', '19.90', 'demet fiyatı', 'false'],
        ["begins another's name", 'biber', 'Acı olanlar ayrı tarhta.', 'tarh düzeni', 'true'],
        ["only in another's text", 'manolya', 'Böyle bir sayfa yok.', 'olmayan sayfa', 'false', ABSENT],
        ['a duplicate of row 5', 'biber', 'Acı olanlar ayrı tarhta.', 'tarh düzeni', 'true'],
        ["only the start of another's name", 'yasem', 'Bu da yok.', 'yarım ad', 'true', ABSENT],
        ['a summary that is cut', 'kekik', 'Güneşi sever.', TOO_LONG, 'false', REFUSED],
        ['a blank cell', 'papatya', 'Kendiliğinden çıkar.', '', 'true'],
      ),
    },
  };
  const signIn = [
    ['navigate', { url: front.url('/doku.php?do=login') }],
    fill('Kullanıcı ismi', app.user),
    fill('Parola', app.password, { submit: true }),
  ];
  return { app, signIn, jobs };
}
