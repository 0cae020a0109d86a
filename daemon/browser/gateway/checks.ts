// The calls that go on to a tab only after a look at their parameters.
import { z } from 'zod';
import { ProtocolError } from '../connection.ts';
import { admits, DEFAULT_FILTER } from './browser-session.ts';
import { type Params, reading, type TabCall, TargetFilter } from './call.ts';

/** What goes to Chromium in the call's place. */
export interface Checked {
  method?: string;
  params: Params;
}

type Check = (params: Params, call: TabCall) => Checked | Promise<Checked>;

const paths = z.array(z.string());

/** Service and shared workers serve other sessions' tabs too. */
const PRIVATE_TARGETS = ['page', 'iframe', 'worker', 'worklet'];

/** Chromium takes an origin that it can't read, such as one with a mistyped port, for all sites. */
function oneOrigin(field: string): Check {
  return (params, { cookieAccess }) => {
    const given = String(params[field]);
    const origin = URL.parse(given)?.origin ?? '';
    const isPlain = /^https?:\/\/([\w.-]+|\[[\da-f:]+\])(:\d+)?$/.test(origin);
    if (cookieAccess || (isPlain && `${given}/`.startsWith(`${origin}/`))) return { params };
    throw new ProtocolError(`${field} must name one site, such as https://example.com.`);
  };
}

export const CHECKS: Record<string, Check> = {
  'Target.setAutoAttach': reading(
    { autoAttach: z.boolean(), filter: TargetFilter },
    ({ filter = DEFAULT_FILTER, ...params }, { attachment }: TabCall) => {
      attachment.childTypes = PRIVATE_TARGETS.filter((type) => admits(filter, { type }));
      return { params: { ...params, flatten: true } };
    },
  ),
  'Runtime.runIfWaitingForDebugger': (params, { attachments, attachment }) => {
    // After this call is on its way, so that the tab runs with all that the client has set up.
    queueMicrotask(() => attachments.letRun(attachment));
    return { params };
  },

  'Page.enable': (params, { attachment: { tab, target, sessionId }, client }) => {
    if (tab.dialog && target.targetId === tab.id)
      client.emit('Page.javascriptDialogOpening', tab.dialog, sessionId);
    return { params };
  },
  'Page.navigate': reading({ url: z.string() }, (params, { window }: TabCall) => ({
    params: { ...params, url: window.rules.sites.check(params.url) },
  })),
  'Page.close': async (params, { window, attachment }) => {
    await window.keepOpenWithout(attachment.tab);
    return { params };
  },
  // Without a surface, Chromium would photograph the X screen.
  'Page.captureScreenshot': (params) => ({ params: { ...params, fromSurface: true } }),
  'Fetch.continueRequest': reading({ url: z.string().optional() }, (params, { window }: TabCall) => ({
    params: { ...params, url: params.url === undefined ? undefined : window.rules.sites.check(params.url) },
  })),

  'Storage.clearDataForOrigin': oneOrigin('origin'),
  'Storage.clearDataForStorageKey': oneOrigin('storageKey'),

  'DOM.setFileInputFiles': reading({ files: paths }, async (params, { uploads }: TabCall) => ({
    params: { ...params, files: await uploads.stagePaths(params.files) },
  })),
  'Input.dispatchDragEvent': reading(
    { data: z.looseObject({ files: paths.optional() }) },
    async ({ data, ...params }, { uploads }: TabCall) => ({
      params: { ...params, data: { ...data, files: data.files && (await uploads.stagePaths(data.files)) } },
    }),
  ),
  'Input.dispatchKeyEvent': (params, { clipboard, attachment }) => clipboard.checkKey(params, attachment.tab),
};
