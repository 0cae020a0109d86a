import { ConiferError } from '../../contract/errors.ts';
import { computerRoute, daemonRoute, type Route, sessionRoute } from '../route.ts';

const PASSKEYS = 'Conifer keeps no passkeys. Have a person sign in once, with conifer login.';
const DIAGNOSTICS = "There is no vendor to report to. Run conifer doctor, and read the daemon's log.";
const LINKS = 'Artifacts have no public links or storage tokens. Read them from GET /v1/artifacts/{id}.';

function refuse(method: Route['method'], path: string, message: string) {
  const handle = () => {
    throw new ConiferError('action-not-implemented', message);
  };
  return { method, path, summary: 'Not supported: answers action-not-implemented', handle };
}

export const unsupportedRoutes = [
  ...[
    refuse(
      'GET',
      '/v1/locations',
      "Computers use the host's own address. Run Conifer where you want to appear.",
    ),
    refuse('POST', '/v1/diagnostics', DIAGNOSTICS),
    refuse('GET', '/v1/diagnostics/:id', DIAGNOSTICS),
    refuse('POST', '/v1/computers/:id/artifacts/token', LINKS),
  ].map((route) => daemonRoute({ ...route, needs: 'pk' })),
  ...[
    refuse('POST', '/v1/artifacts/links', LINKS),
    refuse(
      'PUT',
      '/v1/skills/:name/enabled',
      'There are no built-in skills. Activate or deactivate a learned one.',
    ),
    refuse('GET', '/v1/passkeys', PASSKEYS),
    refuse('DELETE', '/v1/passkeys/:id', PASSKEYS),
    refuse('GET', '/v1/passkeys/ceremonies', PASSKEYS),
    refuse('POST', '/v1/passkeys/ceremonies/:id', PASSKEYS),
  ].map((route) => computerRoute({ ...route, needs: 'ct' })),
  ...[
    refuse('GET', '/v1/sessions/:session/passkeys/ceremonies', PASSKEYS),
    refuse('POST', '/v1/sessions/:session/passkeys/ceremonies/:id', PASSKEYS),
    refuse('POST', '/v1/sessions/:session/passkeys/intents', PASSKEYS),
  ].map((route) => sessionRoute({ ...route, needs: 'ps' })),
];
