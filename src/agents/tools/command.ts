import { z } from 'zod';
import { head, tail } from '../../core/text.ts';
import { scriptRunner } from '../../process/script.ts';
import { pass, tool } from './tool.ts';

const SHOWN_OUTPUT = 30_000;
/** The gate reads commands as Bash, so Bash must run them. The variable spares us any quoting. */
const IN_BASH = 'exec bash -c "$DEPUTY_COMMAND"';

export const runCommand = tool({
  name: 'run_command',
  description:
    'Run a Bash command in the project and get its output. Each call starts afresh in the project folder, with no ' +
    'terminal and no input. What it starts in the background ends with it.',
  input: z.object({
    command: z.string().min(1),
    timeout_seconds: z.int().min(1).max(3600).optional().describe('By default, 600.'),
    disable_sandbox: z.boolean().optional().describe('Only after the sandbox was in the way. It asks the developer.'),
  }),
  async run({ command, timeout_seconds = 600, disable_sandbox }, turn) {
    const { containment, cwd, env, marker, signal } = turn;
    const call = { tool: 'run_command', input: { command } };
    const leaves = containment && disable_sandbox && { unsandboxed: true };
    const { unsandboxed } = await pass(turn, { kind: 'shell', ...call, command, ...leaves });
    const run = scriptRunner({
      env: Object.fromEntries(Object.entries(env).filter(([name]) => !containment?.hiddenVariables.includes(name))),
      containment: unsandboxed ? undefined : containment,
      timeoutMs: timeout_seconds * 1000,
      marker,
      signal,
      permitHost: async (host, waiting) =>
        (await turn.permit({ kind: 'connect', tool: 'run_command', input: { host }, host }, waiting)).allow,
    });
    const { exitCode, timedOut, output } = await run(IN_BASH, cwd, { DEPUTY_COMMAND: command });
    const ending = timedOut ? `[Stopped after ${timeout_seconds} s]` : `[Exit code ${exitCode ?? 'none: killed'}]`;
    return `${shortened(output)}\n${ending}`.trimStart();
  },
});

function shortened(output: string): string {
  if (output.length <= SHOWN_OUTPUT) return output;
  return `${head(output, SHOWN_OUTPUT / 2)}\n[The middle is left out]\n${tail(output, SHOWN_OUTPUT / 2)}`;
}
