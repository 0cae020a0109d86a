import type { FastifyRequest } from 'fastify';
import { Tickets } from '../../access/tickets.ts';
import type { Computer } from '../../computer/computer.ts';
import { assertWatchable, dropSilentViewer, LiveView } from '../../computer/live-view.ts';
import type { Session } from '../../computer/session.ts';
import type { FileRequest } from '../../computer/window-tools.ts';
import { ConiferError } from '../../contract/errors.ts';
import type { DesktopToken } from '../../contract/live.ts';
import { liveViewRoutes } from '../../contract/routes/live-view.ts';
import { socketBase } from '../addresses.ts';
import { tokenOf } from '../authorize.ts';
import type { Daemon } from '../daemon.ts';
import { type Accept, implement } from '../handlers.ts';
import { announcedSize } from '../send-file.ts';

interface ViewerOptions {
  viewOnly?: boolean;
  /** Cuts the viewer off. */
  signal?: AbortSignal;
  /** The id of the token that asked, for the audit log. */
  issuer?: string;
}

const viewerTickets = new Tickets<ViewerOptions & { computer: Computer; session: Session }>('dt', 120_000);
const uploadTickets = new Tickets<FileRequest>('ut', 3_600_000);

/** Lets one viewer connect to a session's live view. */
export function issueDesktopToken(
  { daemon, request }: { daemon: Daemon; request: FastifyRequest },
  computer: Computer,
  session: Session,
  options: ViewerOptions = {},
): DesktopToken {
  if (session.kind === 'shell')
    throw new ConiferError('no-desktop-stream', 'A shell-only session has no window. Use a browser session.');
  const { token, expiresAt } = viewerTickets.issue({ computer, session, ...options });
  // It is for a person's browser, which is seldom where the caller is.
  const url = `${daemon.config.public_url?.replace(/^http/, 'ws') ?? socketBase(daemon, request)}/computers/${computer.id}/vnc/connect`;
  return { token, expires_at: expiresAt.toISOString(), url };
}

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
      computer,
      releasesControl: computer.signIns.pending(session.name) !== undefined,
      signals: [session.signal, ticket.signal ?? []].flat(),
      ticketFor: (files) => uploadTickets.issue(files).token,
      audit,
    });
}

async function receiveFile(request: FastifyRequest, name = ''): Promise<void> {
  const files = uploadTickets.peek(tokenOf(request) ?? '');
  if (!files?.isOpen())
    throw new ConiferError('unauthorized', "The page's request for files is over. Have it ask again.");
  await files.add(name, request.raw, announcedSize(request));
}

export const liveViewHandlers = implement(liveViewRoutes, {
  createToken: ({ computer, session, body, grant, ...call }) =>
    issueDesktopToken(call, computer, session, {
      viewOnly: body.view_only,
      signal: grant?.ended,
      issuer: grant?.id,
    }),
  connect: ({ daemon, request, query }) => admit(daemon, request, query.side_channel),
  uploadFile: ({ request, query }) => receiveFile(request, query.name),
  connectToComputer: ({ daemon, request, query, params }) =>
    admit(daemon, request, query.side_channel, params.computer),
  uploadFileToComputer: ({ request, query }) => receiveFile(request, query.name),
});
