import { z } from 'zod';
import { DesktopToken, DesktopTokenRequest } from '../live.ts';
import { daemonRoute, sessionRoute } from './route.ts';

const ConnectQuery = z.object({
  token: z.string().optional().describe('A `dt_` token.'),
  side_channel: z.stringbool().default(false).describe('For `<conifer-desktop>`: adds JSON text frames.'),
});

const ViewerFileQuery = z.object({
  name: z.string().optional().describe('For a folder, the path from its name on.'),
});

export const liveViewRoutes = {
  createToken: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/desktop-token',
    needs: 'ct',
    summary: 'Make a token for one connection to the live view',
    body: DesktopTokenRequest,
    returns: DesktopToken,
  }),
  connect: daemonRoute({
    method: 'GET',
    path: '/vnc/connect',
    needs: 'ticket',
    summary: "The live view: RFB over a WebSocket, of the token's session",
    query: ConnectQuery,
    websocket: true,
  }),
  uploadFile: daemonRoute({
    method: 'PUT',
    path: '/vnc/files',
    needs: 'ticket',
    summary: "Upload a viewer's file for the page's file chooser",
    query: ViewerFileQuery,
    upload: true,
  }),
  connectToComputer: daemonRoute({
    method: 'GET',
    path: '/computers/:computer/vnc/connect',
    needs: 'ticket',
    summary: "The live view: RFB over a WebSocket, of the token's session",
    query: ConnectQuery,
    websocket: true,
  }),
  uploadFileToComputer: daemonRoute({
    method: 'PUT',
    path: '/computers/:computer/vnc/files',
    needs: 'ticket',
    summary: "Upload a viewer's file for the page's file chooser",
    query: ViewerFileQuery,
    upload: true,
  }),
};
