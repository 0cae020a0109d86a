import { openApiRoutes } from '../../contract/routes/openapi.ts';
import { implement, type Route } from '../handlers.ts';
import { openApiDocument } from '../openapi.ts';
import { pineHandlers } from '../pine/index.ts';
import { agentHandlers } from './agent.ts';
import { approvalHandlers } from './approvals.ts';
import { artifactHandlers } from './artifacts.ts';
import { cdpHandlers } from './cdp.ts';
import { computerUseHandlers } from './computer-use.ts';
import { computerHandlers } from './computers.ts';
import { consoleLinkHandlers } from './console-links.ts';
import { controlHandlers } from './control.ts';
import { fileHandlers } from './files.ts';
import { handoffHandlers } from './handoffs.ts';
import { identityHandlers, settingsHandlers } from './identity.ts';
import { keyHandlers } from './keys.ts';
import { liveViewHandlers } from './live-view.ts';
import { mcpHandlers } from './mcp.ts';
import { orphanHandlers } from './orphans.ts';
import { overviewHandlers } from './overview.ts';
import { pageHandlers } from './page.ts';
import { passkeyHandlers } from './passkeys.ts';
import { batchHandlers, runHandlers, scheduleHandlers, webhookHandlers } from './runs.ts';
import { sessionSkillHandlers } from './session-skills.ts';
import { sessionHandlers } from './sessions.ts';
import { shellHandlers } from './shell.ts';
import { signInLinkHandlers } from './sign-in-links.ts';
import { signInHandlers } from './sign-ins.ts';
import { skillHandlers } from './skills.ts';
import { statusHandlers } from './status.ts';
import { tabHandlers } from './tabs.ts';
import { vaultHandlers } from './vault.ts';
import { webPageHandlers } from './web-pages.ts';

const openApiHandlers = implement(openApiRoutes, {
  get: ({ daemon }) => openApiDocument(routeGroups, daemon.version),
});

/** Every route, by the heading that it has in the API reference. */
export const routeGroups: Record<string, Route[]> = {
  Daemon: [...statusHandlers, ...openApiHandlers],
  Keys: keyHandlers,
  Computers: [...computerHandlers, ...settingsHandlers],
  'Identity, vault and passkeys': [...identityHandlers, ...vaultHandlers, ...passkeyHandlers],
  Sessions: sessionHandlers,
  Shell: shellHandlers,
  Files: fileHandlers,
  Artifacts: artifactHandlers,
  'Tabs and CDP': [...tabHandlers, ...cdpHandlers, ...orphanHandlers],
  'Computer use': computerUseHandlers,
  'Page tools': pageHandlers,
  MCP: mcpHandlers,
  'Live view and control': [...controlHandlers, ...liveViewHandlers],
  'Hand-offs': handoffHandlers,
  'Console and sign-in links': [
    ...signInHandlers,
    ...signInLinkHandlers,
    ...consoleLinkHandlers,
    ...overviewHandlers,
    ...webPageHandlers,
  ],
  Agent: agentHandlers,
  Approvals: approvalHandlers,
  Skills: [...skillHandlers, ...sessionSkillHandlers],
  'Runs, batches, schedules and webhooks': [
    ...runHandlers,
    ...batchHandlers,
    ...scheduleHandlers,
    ...webhookHandlers,
  ],
  'Pine clients': pineHandlers,
};

export const routes = Object.values(routeGroups).flat();
