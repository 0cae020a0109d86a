import { z } from 'zod';
import { ExecRequest } from '../../contract/shell.ts';
import { clip } from './clip.ts';
import { defineTool, type ToolHost } from './tool.ts';

export const shellTool = (host: ToolHost) =>
  defineTool({
    name: 'shell',
    description:
      "Run bash in the session's shell, which keeps its directory and exported variables. It starts in /work, the working directory. Nobody answers prompts. End a command with & to leave it running.",
    input: z.strictObject({
      command: ExecRequest.shape.command,
      timeout_ms: z.int().min(1).max(3_600_000).optional().describe('Two minutes by default.'),
    }),
    kind: 'command',
    title: 'Run a command',
    async run({ command, timeout_ms = 120_000 }, { signal }) {
      const result = await host.exec(command, timeout_ms, signal);
      const advice = 'To read it all, send the output to a file and use read_file.';
      const lines = [
        clip(host.secrets.redact(result.output), advice).trimEnd(),
        result.timed_out ? `[Stopped after ${timeout_ms} ms]` : `[Exit code ${result.exit_code}]`,
        result.shell_restarted && '[The shell was restarted, with its directory and exported variables]',
      ];
      const failed = result.exit_code !== 0;
      const reason = result.timed_out ? 'it took too long' : `exit code ${result.exit_code}`;
      return { text: lines.filter(Boolean).join('\n'), failed, reason: failed ? reason : undefined };
    },
  });
