// Conifer's own routes by subject. The SDK names a route `subject.route`, such as `shell.exec`.
// The routes in pine/ are for Pine's clients, and the SDK has no use for them.
export { agentRoutes as agent } from './agent.ts';
export { approvalRoutes as approvals } from './approvals.ts';
export { artifactRoutes as artifacts } from './artifacts.ts';
export { cdpRoutes as cdp } from './cdp.ts';
export { computerUseRoutes as computerUse } from './computer-use.ts';
export { computerRoutes as computers } from './computers.ts';
export { consoleLinkRoutes as consoleLinks } from './console-links.ts';
export { controlRoutes as control } from './control.ts';
export { fileRoutes as files } from './files.ts';
export { handoffRoutes as handoffs } from './handoffs.ts';
export { identityRoutes as identity, settingsRoutes as settings } from './identity.ts';
export { keyRoutes as keys } from './keys.ts';
export { liveViewRoutes as liveView } from './live-view.ts';
export { mcpRoutes as mcp } from './mcp.ts';
export { openApiRoutes as openApi } from './openapi.ts';
export { orphanRoutes as orphans } from './orphans.ts';
export { overviewRoutes as overview } from './overview.ts';
export { pageRoutes as page } from './page.ts';
export { passkeyRoutes as passkeys } from './passkeys.ts';
export {
  batchRoutes as batches,
  runRoutes as runs,
  scheduleRoutes as schedules,
  webhookRoutes as webhooks,
} from './runs.ts';
export { sessionSkillRoutes as sessionSkills } from './session-skills.ts';
export { sessionRoutes as sessions } from './sessions.ts';
export { shellRoutes as shell } from './shell.ts';
export { signInLinkRoutes as signInLinks } from './sign-in-links.ts';
export { signInRoutes as signIns } from './sign-ins.ts';
export { skillRoutes as skills } from './skills.ts';
export { statusRoutes as status } from './status.ts';
export { tabRoutes as tabs } from './tabs.ts';
export { vaultRoutes as vault } from './vault.ts';
export { webPageRoutes as webPages } from './web-pages.ts';
