import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Tickets } from '../access/tickets.ts';
import type { Computer } from '../computer/computer.ts';
import { assertWatchable, dropSilentViewer, LiveView } from '../computer/live-view.ts';
import type { Session } from '../computer/session.ts';
import type { FileRequest } from '../computer/window-tools.ts';
import { ConiferError } from '../contract/errors.ts';
import { DesktopToken, DesktopTokenRequest } from '../contract/live.ts';
import { tokenOf } from './authorize.ts';
import { controlRoutes } from './control.ts';
import type { Daemon } from './daemon.ts';
import { type Accept, daemonRoute, sessionRoute } from './route.ts';
import { announcedSize } from './send-file.ts';
import { socketBase } from './sessions.ts';

interface ViewerTerms {
  viewOnly?: boolean;
  /** Cuts the viewer off. */
  signal?: AbortSignal;
  /** The id of the token that asked, for the audit log. */
  issuer?: string;
}

const viewerTickets = new Tickets<ViewerTerms & { computer: Computer; session: Session }>('dt', 120_000);
const uploadTickets = new Tickets<FileRequest>('ut', 3_600_000);

/** Lets one viewer connect to a session's live view. */
export function issueDesktopToken(
  { daemon, request }: { daemon: Daemon; request: FastifyRequest },
  computer: Computer,
  session: Session,
  terms: ViewerTerms = {},
): DesktopToken {
  if (session.kind === 'shell')
    throw new ConiferError('no-desktop-stream', 'A shell-only session has no window. Use a browser session.');
  const { token, expiresAt } = viewerTickets.issue({ computer, session, ...terms });
  const url = `${socketBase(daemon, request)}/computers/${computer.id}/vnc/connect`;
  return { token, expires_at: expiresAt.toISOString(), url };
}

const ConnectQuery = z.object({
  token: z.string().optional().describe('A `dt_` token.'),
  side_channel: z.stringbool().default(false).describe('For `<conifer-desktop>`: adds JSON text frames.'),
});

async function admit(
  daemon: Daemon,
  request: FastifyRequest,
  sideChannel: boolean,
  computerName?: string,
): Promise<Accept> {
  const ticket = viewerTickets.redeem(tokenOf(request) ?? '');
  const elsewhere = computerName !== undefined && daemon.computers.find(computerName) !== ticket?.computer;
  if (!ticket || elsewhere || ticket.signal?.aborted || ticket.session.signal.aborted) {
    const message =
      'A dt_ token is good for one connection, to its session, within 2 minutes. Get a new one.';
    throw new ConiferError('unauthorized', message);
  }
  const { computer, session, viewOnly = false } = ticket;
  const audit = (action: string) =>
    daemon.audit({
      action,
      token: ticket.issuer,
      computer: computer.name,
      session: session.name,
      blind: session.kind === 'blind',
      address: request.ip,
      request_id: request.id,
    });
  await dropSilentViewer(session);
  try {
    computer.assertRunning();
    if (!sideChannel) assertWatchable(session);
  } catch (error) {
    audit('viewer.refuse');
    throw error;
  }

  return (socket) =>
    void LiveView.serve(socket, session, {
      viewOnly,
      sideChannel,
      signals: [session.signal, ticket.signal ?? []].flat(),
      ticketFor: (files) => uploadTickets.issue(files).token,
      audit,
    });
}

export const liveRoutes = [
  ...controlRoutes,
  sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/desktop-token',
    needs: 'ct',
    summary: 'Make a token for one connection to the live view',
    body: DesktopTokenRequest,
    returns: DesktopToken,
    handle: ({ computer, session, body, grant, ...call }) =>
      issueDesktopToken(call, computer, session, {
        viewOnly: body.view_only,
        signal: grant?.ended,
        issuer: grant?.id,
      }),
  }),
  ...['', '/computers/:computer'].flatMap((prefix) => [
    daemonRoute({
      method: 'GET',
      path: `${prefix}/vnc/connect`,
      needs: 'ticket',
      summary: "The live view: RFB over a WebSocket, of the token's session",
      query: ConnectQuery,
      upgrade: ({ daemon, request, query }) =>
        admit(daemon, request, query.side_channel, (request.params as { computer?: string }).computer),
    }),
    daemonRoute({
      method: 'PUT',
      path: `${prefix}/vnc/files`,
      needs: 'ticket',
      summary: "Upload a viewer's file for the page's file chooser",
      query: z.object({ name: z.string().optional() }),
      upload: true,
      async handle({ request, query }) {
        const files = uploadTickets.peek(tokenOf(request) ?? '');
        if (!files?.isOpen())
          throw new ConiferError('unauthorized', "The page's request for files is over. Have it ask again.");
        await files.add(query.name ?? '', request.raw, announcedSize(request));
      },
    }),
  ]),
];
