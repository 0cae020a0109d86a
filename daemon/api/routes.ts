import { agentRoutes } from './agent.ts';
import { artifactsRoutes } from './artifacts.ts';
import { computersRoutes } from './computers.ts';
import { consoleRoutes } from './console.ts';
import { driveRoutes } from './drive.ts';
import { filesRoutes } from './files.ts';
import { handoffsRoutes } from './handoffs.ts';
import { keysRoutes } from './keys.ts';
import { liveRoutes } from './live.ts';
import { mcpRoutes } from './mcp.ts';
import { openApiRoute } from './openapi.ts';
import { pageRoutes } from './page.ts';
import { pineRoutes } from './pine/index.ts';
import type { Route } from './route.ts';
import { sessionsRoutes } from './sessions.ts';
import { shellRoutes } from './shell.ts';
import { skillsRoutes } from './skills.ts';
import { statusRoutes } from './status.ts';
import { tabsRoutes } from './tabs.ts';

/** Every route, by the heading that it has in the API reference. */
export const routeGroups: Record<string, Route[]> = {
  Daemon: [...statusRoutes, openApiRoute(() => routeGroups)],
  Keys: keysRoutes,
  Computers: computersRoutes,
  Sessions: sessionsRoutes,
  Shell: shellRoutes,
  Files: filesRoutes,
  Artifacts: artifactsRoutes,
  'Tabs and CDP': tabsRoutes,
  'Computer use': driveRoutes,
  'Page tools': pageRoutes,
  MCP: mcpRoutes,
  'Live view and control': liveRoutes,
  'Hand-offs': handoffsRoutes,
  'Console and sign-in links': consoleRoutes,
  Agent: agentRoutes,
  Skills: skillsRoutes,
  'Pine clients': pineRoutes,
};

export const routes = Object.values(routeGroups).flat();
