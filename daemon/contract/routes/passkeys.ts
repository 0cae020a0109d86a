import {
  PasskeyCeremonies,
  PasskeyDecided,
  PasskeyDecision,
  PasskeyIntended,
  PasskeyIntent,
  Passkeys,
} from '../passkeys.ts';
import { computerRoute, sessionRoute } from './route.ts';

export const passkeyRoutes = {
  list: computerRoute({
    method: 'GET',
    path: '/v1/passkeys',
    needs: 'ct',
    summary: 'List passkeys, without their keys',
    returns: Passkeys,
    anyState: true,
  }),
  delete: computerRoute({
    method: 'DELETE',
    path: '/v1/passkeys/:id',
    needs: 'ct',
    summary: 'Delete a passkey. The site is not told',
    anyState: true,
  }),
  ceremonies: computerRoute({
    method: 'GET',
    path: '/v1/passkeys/ceremonies',
    needs: 'ct',
    summary: 'List the requests to create a passkey that wait for a decision',
    returns: PasskeyCeremonies,
    anyState: true,
  }),
  decide: computerRoute({
    method: 'POST',
    path: '/v1/passkeys/ceremonies/:id',
    needs: 'ct',
    summary: 'Approve or deny a request to create a passkey',
    body: PasskeyDecision,
    returns: PasskeyDecided,
  }),
  sessionCeremonies: sessionRoute({
    method: 'GET',
    path: '/v1/sessions/:session/passkeys/ceremonies',
    needs: 'ps',
    summary: "List the session's waiting requests to create a passkey",
    returns: PasskeyCeremonies,
  }),
  sessionDecide: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/passkeys/ceremonies/:id',
    needs: 'ps',
    summary: 'Decide one of them. A ps_ may only deny',
    body: PasskeyDecision,
    returns: PasskeyDecided,
  }),
  intend: sessionRoute({
    method: 'POST',
    path: '/v1/sessions/:session/passkeys/intents',
    needs: 'ps',
    summary: "Choose a site's passkey for the next sign-in. With a ct_, also approve its next new one",
    body: PasskeyIntent,
    returns: PasskeyIntended,
  }),
};
