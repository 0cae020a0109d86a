import { z } from 'zod';
import { ProtocolError } from '../connection.ts';
import type { Attachment, Attachments } from './attachments.ts';
import type { BrowserSession } from './browser-session.ts';
import type { GatewayContext } from './context.ts';

export type Params = Record<string, unknown>;

/** What a rule of the gateway has to work with. */
export interface Call extends GatewayContext {
  /** The tab, frame or worker that the call names, if any. */
  attachment: Attachment | undefined;
  attachments: Attachments;
  /** The session that the call came on, in its role as a browser's. */
  browser: BrowserSession;
  client: {
    openBrowserSession(): string;
    closeBrowserSession(sessionId: string): boolean;
    emit(method: string, params: object, sessionId?: string): void;
    closeAfterAnswer(): void;
  };
}

export type TabCall = Call & { attachment: Attachment };

export const INVALID_PARAMS = -32602;

/** A rule that reads these parameters. It gets the others too, unread. */
export function reading<Shape extends z.ZodRawShape, Context, Result>(
  shape: Shape,
  rule: (params: z.output<z.ZodObject<Shape, z.core.$loose>>, call: Context) => Result,
): (params: Params, call: Context) => Result {
  const schema = z.looseObject(shape);
  return (params, call) => {
    const { data, error } = schema.safeParse(params);
    if (error) throw new ProtocolError(`Invalid parameters: ${z.prettifyError(error)}`, INVALID_PARAMS);
    return rule(data, call);
  };
}

export const TargetFilter = z
  .array(z.object({ type: z.string().optional(), exclude: z.boolean().optional() }))
  .optional();
