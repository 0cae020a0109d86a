import { ConiferError } from '../../contract/errors.ts';
import { unsupportedRoutes } from '../../contract/routes/pine/unsupported.ts';
import { implement } from '../handlers.ts';

const refuse = (message: string) => () => {
  throw new ConiferError('action-not-implemented', message);
};

const noDiagnostics = refuse(
  "There is no vendor to report to. Run conifer doctor, and read the daemon's log.",
);
const noLinks = refuse(
  'Artifacts have no public links or storage tokens. Read them from GET /v1/artifacts/{id}.',
);

export const unsupportedHandlers = implement(unsupportedRoutes, {
  locations: refuse("Computers use the host's own address. Run Conifer where you want to appear."),
  sendDiagnostics: noDiagnostics,
  getDiagnostics: noDiagnostics,
  artifactToken: noLinks,
  artifactLinks: noLinks,
  enableSkill: refuse('There are no built-in skills. Activate or deactivate a learned one.'),
});
