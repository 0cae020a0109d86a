import { z } from 'zod';
import { CdpError, INVALID_PARAMS } from '../cdp/errors.ts';
import type { Attachment, Attachments, ClientOutput } from './attachments.ts';
import type { BrowserContexts } from './browser-contexts.ts';
import type { BrowserTargetSession } from './browser-target.ts';
import type { GatewayContext } from './context.ts';

export type Params = Record<string, unknown>;

/** What the gateway's handler of a command has to work with. */
export interface CommandContext extends GatewayContext {
  /** The tab, frame or worker that the command was sent to, if any. */
  attachment: Attachment | undefined;
  attachments: Attachments;
  contexts: BrowserContexts;
  /** The target discovery and auto-attachment of the session that the command came on. */
  browser: BrowserTargetSession;
  client: Pick<ClientOutput, 'takeover'> & {
    openBrowserSession(): string;
    closeBrowserSession(sessionId: string): boolean;
    emit(method: string, params: object, sessionId?: string): void;
    closeAfterAnswer(): void;
  };
}

export type TabCommandContext = CommandContext & { attachment: Attachment };

/** Wraps a handler so that these parameters are validated first. Any others are passed through. */
export function withParams<Shape extends z.ZodRawShape, Context, Result>(
  shape: Shape,
  handler: (params: z.output<z.ZodObject<Shape, z.core.$loose>>, context: Context) => Result,
): (params: Params, context: Context) => Result {
  const schema = z.looseObject(shape);
  return (params, context) => {
    const { data, error } = schema.safeParse(params);
    if (error) throw new CdpError(`Invalid parameters: ${z.prettifyError(error)}`, INVALID_PARAMS);
    return handler(data, context);
  };
}

export const TargetFilter = z
  .array(z.object({ type: z.string().optional(), exclude: z.boolean().optional() }))
  .optional();
