import { z } from 'zod';

const Text = z.string().refine((text) => !text.includes('\0'), 'a shell cannot take a NUL character');

export const ExecRequest = z.object({
  command: Text.describe('Bash source, of any number of lines'),
  cwd: Text.max(4096)
    .nullish()
    .describe('A directory for this command alone; a relative one starts at /work'),
  timeout_ms: z
    .int()
    .min(0)
    .max(2 ** 31 - 1)
    .nullish()
    .describe('Ends the command after this long. Absent or 0: no limit'),
  raw: z.boolean().optional().describe('Stream chunks as they come, not lines'),
  encoding: z.enum(['utf8', 'base64']).optional().describe('Of raw chunks. base64 keeps binary output whole'),
});
export type ExecRequest = z.output<typeof ExecRequest>;

export const ExecOutcome = z.object({
  exit_code: z.int().describe('124 after a time-out'),
  cwd: z.string().describe('Where the next command starts'),
  timed_out: z.boolean(),
  dropped_bytes: z.int().describe('How much output was left out'),
  shell_restarted: z
    .boolean()
    .describe('The shell was replaced. Its directory and exported variables were kept, and nothing else'),
});
export type ExecOutcome = z.output<typeof ExecOutcome>;

export const ExecResult = ExecOutcome.extend({
  output: z.string().describe('Standard output and error as they interleaved, with LF line ends'),
});
export type ExecResult = z.output<typeof ExecResult>;

export type ExecEvent =
  | { type: 'init' }
  | { type: 'stdout'; text: string }
  | { type: 'error'; error: { ename: 'CommandExecError'; evalue: string; traceback: string[] } }
  | ({ type: 'execution_complete'; execution_time: number } & ExecOutcome);

export const ExecInput = z.object({
  text: z.string().max(65_536).describe('Typed as it is: end it with \\n for Enter; \\u0004 is end of input'),
});

export const ShellStatus = z.object({
  state: z.enum(['idle', 'running']),
  queued: z.int().describe('Commands that wait for the running one'),
  cwd: z.string(),
});
export type ShellStatus = z.output<typeof ShellStatus>;

const cells = z.coerce.number().int().min(1).max(1000);
export const TerminalSize = z.object({ cols: cells.default(80), rows: cells.default(24) });
export type TerminalSize = z.output<typeof TerminalSize>;

export const TerminalQuery = TerminalSize.extend({
  name: z
    .string()
    .regex(/^[\w-]{1,64}$/)
    .optional()
    .describe('A terminal with a name runs on when its viewer leaves, and is attached to again'),
});

/** A terminal's text frames. Binary frames hold keys one way and the screen's bytes the other. */
export const TerminalMessage = z.discriminatedUnion('type', [
  TerminalSize.extend({ type: z.literal('resize') }),
  z.object({ type: z.literal('input'), text: z.string() }),
]);
export type TerminalMessage = z.output<typeof TerminalMessage>;
/** `detached`: another viewer has attached to this named terminal. */
export type TerminalExit = { type: 'exit'; exit_code: number } | { type: 'detached' };

export const RecreateRequest = z.object({
  reset: z.boolean().optional().describe('Also forget the directory and the exported variables'),
});
