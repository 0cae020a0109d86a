// The commands that are forwarded to a tab only after their parameters are checked.
import { z } from 'zod';
import { CdpError } from '../cdp/errors.ts';
import { DEFAULT_FILTER, matchesFilter } from './browser-target.ts';
import { type Params, type TabCommandContext, TargetFilter, withParams } from './command-context.ts';

/** What goes to Chromium in place of the client's command. */
export interface Checked {
  method?: string;
  params: Params;
}

type Check = (params: Params, context: TabCommandContext) => Checked | Promise<Checked>;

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
    throw new CdpError(`${field} must name one site, such as https://example.com.`);
  };
}

export const CHECKS: Record<string, Check> = {
  'Target.setAutoAttach': withParams(
    { autoAttach: z.boolean(), filter: TargetFilter },
    ({ filter = DEFAULT_FILTER, ...params }, { attachment }: TabCommandContext) => {
      attachment.childTypes = PRIVATE_TARGETS.filter((type) => matchesFilter(filter, { type }));
      const checked = { params: { ...params, flatten: true } };
      return attachment.tab.framesArrived(attachment.target.targetId)?.then(() => checked) ?? checked;
    },
  ),
  'Runtime.runIfWaitingForDebugger': (params, { attachments, attachment }) => {
    // The tab resumes after this command is forwarded, so that it runs with all that the client has set up.
    queueMicrotask(() => attachments.resume(attachment));
    return { params };
  },

  'Page.enable': (params, { attachment, client }) => {
    const { tab, target, sessionId } = attachment;
    const opening = 'Page.javascriptDialogOpening';
    if (
      tab.dialog &&
      target.targetId === tab.id &&
      !client.takeover?.withholds(attachment, opening, () => ({}))
    )
      client.emit(opening, tab.dialog, sessionId);
    return { params };
  },
  'Page.navigate': withParams({ url: z.string() }, (params, { window }: TabCommandContext) => ({
    params: { ...params, url: window.rules.sites.check(params.url) },
  })),
  'Page.close': async (params, { window, attachment }) => {
    await window.keepOpenWithout(attachment.tab);
    return { params };
  },
  'Emulation.setDeviceMetricsOverride': withParams(
    { width: z.number(), height: z.number(), scale: z.number().optional() },
    (params, { window }: TabCommandContext) => {
      // Of an offset or a clip, it is not known how far it moves a menu.
      const isMoved = params.viewport || params.positionX || params.positionY;
      const scale = isMoved ? Infinity : Math.max(1, params.scale ?? 1);
      const { width, height } = window.tile.bounds;
      window.tile.noteViewport({
        width: (params.width || width) * scale,
        height: (params.height || height) * scale,
      });
      return { params };
    },
  ),
  // Without a surface, Chromium would photograph the X screen.
  'Page.captureScreenshot': (params) => ({ params: { ...params, fromSurface: true } }),
  'Fetch.continueRequest': withParams(
    { url: z.string().optional() },
    (params, { window }: TabCommandContext) => {
      // The gate may have seen the request already, as it was.
      const rewrites = ['url', 'method', 'postData'].some(
        (field) => Reflect.get(params, field) !== undefined,
      );
      if (rewrites && window.gate.isJudging)
        throw new CdpError(
          "A request's url, method and postData can't be changed while this session's changes are checked.",
        );
      return {
        params: {
          ...params,
          url: params.url === undefined ? undefined : window.rules.sites.check(params.url),
        },
      };
    },
  ),

  // While a client has an authenticator of its own in a tab, the Computer's passkeys stay out of it.
  'WebAuthn.addVirtualAuthenticator': (params, { attachment: { tab, sessionId } }) => {
    tab.clientsWithAuthenticators.add(sessionId);
    return { params };
  },
  'WebAuthn.disable': (params, { attachment: { tab, sessionId } }) => {
    tab.clientsWithAuthenticators.delete(sessionId);
    return { params };
  },

  'Storage.clearDataForOrigin': oneOrigin('origin'),
  'Storage.clearDataForStorageKey': oneOrigin('storageKey'),

  'DOM.setFileInputFiles': withParams({ files: paths }, async (params, { uploads }: TabCommandContext) => ({
    params: { ...params, files: await uploads.stagePaths(params.files) },
  })),
  'Input.dispatchDragEvent': withParams(
    { data: z.looseObject({ files: paths.optional() }) },
    async ({ data, ...params }, { uploads }: TabCommandContext) => ({
      params: { ...params, data: { ...data, files: data.files && (await uploads.stagePaths(data.files)) } },
    }),
  ),
  'Input.dispatchKeyEvent': (params, { clipboard, attachment }) => clipboard.checkKey(params, attachment.tab),
};
