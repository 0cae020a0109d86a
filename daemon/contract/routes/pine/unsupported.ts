import type { ScopedRoute } from '../route.ts';

const summary = 'Not supported: answers action-not-implemented';
const daemon = { scope: 'daemon', needs: 'pk', summary } as const;
const computer = { scope: 'computer', needs: 'ct', summary } as const;

export const unsupportedRoutes = {
  locations: { ...daemon, method: 'GET', path: '/v1/locations' },
  sendDiagnostics: { ...daemon, method: 'POST', path: '/v1/diagnostics' },
  getDiagnostics: { ...daemon, method: 'GET', path: '/v1/diagnostics/:id' },
  artifactToken: { ...daemon, method: 'POST', path: '/v1/computers/:id/artifacts/token' },
  artifactLinks: { ...computer, method: 'POST', path: '/v1/artifacts/links' },
  enableSkill: { ...computer, method: 'PUT', path: '/v1/skills/:name/enabled' },
} satisfies Record<string, ScopedRoute>;
