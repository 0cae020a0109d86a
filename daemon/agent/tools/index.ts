import { authoringTools } from './authoring.ts';
import { fileTools } from './files.ts';
import { computerTool, pageTools } from './page.ts';
import { shellTool } from './shell.ts';
import { skillTools, typedSkillTools } from './skills.ts';
import { guarded, type Tool, type ToolHost } from './tool.ts';
import { vaultTools } from './vault.ts';

export type { Tool, ToolHost, ToolResult } from './tool.ts';

/** What the session's agent and MCP clients can both do. */
export function sessionTools(host: ToolHost): Tool[] {
  const window = host.hasWindow ? [...pageTools(host), computerTool(host), ...vaultTools(host)] : [];
  const skills = [
    ...skillTools(host),
    ...(host.hasWindow ? [...authoringTools(host), ...typedSkillTools(host)] : []),
  ];
  const tools = [...window, shellTool(host), ...fileTools(host), ...skills];
  return tools.map((tool) => guarded(tool, host));
}
