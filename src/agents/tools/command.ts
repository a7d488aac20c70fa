import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';
import type { Turn } from '../../core/agent.ts';
import type { RunCommand } from '../../core/sandbox.ts';
import { head, tail } from '../../core/text.ts';
import { sandboxAdvice } from '../../sandbox/advice.ts';
import { PLAIN_OUTPUT } from '../../sandbox/scripts.ts';
import { startInBackground } from '../in-sandbox.ts';
import { pass, tool } from './tool.ts';

const SHOWN_OUTPUT = 30_000;

export const runCommand = tool({
  name: 'run_command',
  description:
    'Run a Bash command in the project and get its output. Each call starts afresh in the project folder, with no ' +
    'terminal and no input. What it starts in the background, such as a server, lasts for later calls.',
  input: z.object({
    command: z.string().min(1),
    timeout_seconds: z.int().min(1).optional().describe('By default and at most, as long as a check may take.'),
    background: z.boolean().optional().describe('Return at once, with the file that gets its output.'),
    disable_sandbox: z
      .boolean()
      .optional()
      .describe('Only if the developer has asked for it. It waits for their approval.'),
  }),
  async run({ command, timeout_seconds = Infinity, background, disable_sandbox }, turn) {
    const { sandbox } = turn;
    const leaves = sandbox.contained && disable_sandbox && { unsandboxed: true };
    const { unsandboxed } = await pass(turn, {
      kind: 'shell',
      tool: 'run_command',
      input: { command },
      command,
      ...leaves,
    });
    const news = turn.sandboxNews?.() ?? '';
    const timeoutMs = Math.min(timeout_seconds * 1000, turn.commandLimitMs);
    // The repository has a say in `commandEnv`, and so would choose what runs outside.
    const ours = unsandboxed ? { ...turn, commandEnv: {} } : turn;
    const report =
      background && !unsandboxed
        ? await startInBackground(turn, command, turn.cwd)
        : await reportOf(unsandboxed ? sandbox.runOutside : sandbox.run, command, timeoutMs, ours);
    return `${news}\n${report}`.trimStart();
  },
});

async function reportOf(run: RunCommand, command: string, timeoutMs: number, turn: Turn): Promise<string> {
  const { cwd, signal, commandEnv, sandbox } = turn;
  const env = { ...PLAIN_OUTPUT, ...commandEnv };
  const { exitCode, timedOut, output } = await run(command, { cwd, env, timeoutMs, signal });
  const advice = sandbox.contained && exitCode !== 0 && sandboxAdvice(output);
  const ending = timedOut ? `[Stopped after ${timeoutMs / 1000} s]` : `[Exit code ${exitCode ?? 'none: killed'}]`;
  return [shortened(stripVTControlCharacters(output).trimEnd()), advice, ending].filter(Boolean).join('\n');
}

function shortened(output: string): string {
  if (output.length <= SHOWN_OUTPUT) return output;
  return `${head(output, SHOWN_OUTPUT / 2)}\n[The middle is left out]\n${tail(output, SHOWN_OUTPUT / 2)}`;
}
