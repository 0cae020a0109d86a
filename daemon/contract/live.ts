import { z } from 'zod';
import { MAX_PASTE_LENGTH } from './paste.ts';

export const DesktopTokenRequest = z.object({
  view_only: z.boolean().optional().describe('The viewer sends no input, even while a person has control.'),
});
export type DesktopTokenRequest = z.output<typeof DesktopTokenRequest>;

export const DesktopToken = z.object({
  token: z.string().describe('A `dt_` token, good for one connection.'),
  expires_at: z.string(),
  url: z.string().describe("The live view's WebSocket, less `?token=`."),
});
export type DesktopToken = z.output<typeof DesktopToken>;

// With `side_channel=true`, the live view's socket carries the messages below as JSON text frames,
// between RFB's binary ones.

/** To a `question` or a `list`. */
const PhoneAnswer = z.object({
  type: z.literal('answer'),
  accept: z.boolean(),
  text: z.string().max(MAX_PASTE_LENGTH).optional(),
  index: z.int().min(0).optional(),
});
export type PhoneAnswer = z.output<typeof PhoneAnswer>;

export const ViewerMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('paste'), text: z.string().max(MAX_PASTE_LENGTH) }),
  z.object({ type: z.literal(['navigate', 'open-tab']), url: z.string().max(32_768) }),
  z.object({ type: z.literal(['activate-tab', 'close-tab']), id: z.string().max(200) }),
  z.object({ type: z.literal('approve-passkey'), id: z.string().max(200), approve: z.boolean() }),
  z.object({
    type: z.literal('phone'),
    size: z.object({ width: z.int().min(200), height: z.int().min(40) }).optional(),
  }),
  PhoneAnswer,
  z.object({ type: z.literal('scroll'), x: z.number(), y: z.number(), dx: z.number(), dy: z.number() }),
  z.object({ type: z.literal(['back', 'forward', 'reload', 'files-sent']) }),
]);
export type ViewerMessage = z.output<typeof ViewerMessage>;

export interface LiveTab {
  id: string;
  url: string;
  title: string;
  active: boolean;
  /** Set while its page loads. */
  loading?: true;
}

export type FieldBox = [x: number, y: number, width: number, height: number];

export interface PhoneState {
  /** Where a tap opens the keyboard. */
  boxes: FieldBox[];
  /** A prompt of Chromium's own is up, so the whole window must be shown. */
  dialog: boolean;
  /** Keys go to a password field. */
  secret?: boolean;
  /** The page's dialog, and its open list. Chromium draws them too small for a phone, or out of its sight. */
  question?: { kind: 'alert' | 'confirm' | 'prompt' | 'beforeunload'; text: string; value: string };
  list?: { label: string; selected: boolean; disabled: boolean }[];
}

export type DaemonMessage =
  /** `drivable`: this viewer's input counts now. */
  | { type: 'control'; drivable: boolean }
  | { type: 'tabs'; tabs: LiveTab[] }
  /** An offer is what a page copied after a click. It reaches the clipboard only if the person agrees. */
  | { type: 'copy' | 'copy-offer'; text: string }
  /** `pixels` is base64 of premultiplied BGRA rows. */
  | { type: 'cursor'; width: number; height: number; x: number; y: number; pixels: string }
  /** The page asks for files. Each goes to `PUT /vnc/files` with this token; `files-sent` hands them over. */
  | { type: 'file-chooser'; multiple: boolean; folder: boolean; token: string }
  /** While the Computer is paused, the picture stands still and input doesn't count. */
  | { type: 'paused'; paused: boolean }
  /** A site asks to create a passkey. Without `request`, none waits any more. */
  | { type: 'passkey'; request?: { id: string; site: string; user?: string } }
  /** Answers `phone`, and follows the page. */
  | ({ type: 'fields' } & PhoneState)
  /** Sent when nothing else has been for a while, so that a viewer can tell a stalled connection. */
  | { type: 'alive' }
  /** Something that the person asked for failed. */
  | { type: 'notice'; text: string }
  /** Why the socket is about to close. A browser would not show the body of an HTTP error. */
  | { type: 'refusal'; slug: string; detail: string; retryable: boolean };
