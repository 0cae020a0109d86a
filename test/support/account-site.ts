import { randomUUID } from 'node:crypto';
import { startSite } from './site.ts';

/** A site that signs a browser in with a cookie that has no expiry, and tells who a session is. */
export async function startAccountSite() {
  const site = await startSite({
    '/sign-in': (_request, response, url) => {
      response.setHeader('set-cookie', `user=${url.searchParams.get('as')}; HttpOnly`);
      return '<title>Signed in</title>';
    },
    '/who': '<title>Who</title>',
  });
  const visit = async (computer, path) => {
    const mark = randomUUID();
    const session = await computer.sessions.create();
    await session.page.run({ action: 'navigate', url: site.url(`${path}mark=${mark}`) });
    await session.destroy({ clean: true });
    return site.requests.find(({ url }) => url.searchParams.get('mark') === mark);
  };
  return Object.assign(site, {
    signIn: (computer, user) => visit(computer, `/sign-in?as=${user}&`),
    whoIs: async (computer) => /user=(\w+)/.exec((await visit(computer, '/who?')).headers.cookie ?? '')?.[1],
  });
}
