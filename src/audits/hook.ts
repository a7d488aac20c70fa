import { execa } from 'execa';
import { z } from 'zod';
import { tail } from '../core/text.ts';

const INSPECT_MS = 5 * 60_000;

const reportSchema = z.object({ typedHooks: z.array(z.object({ name: z.string() })) });

/** Has OpenClaw load the plugin, and looks for the gate's hook. Undefined where there is no OpenClaw. */
export async function hookProblems(signal: AbortSignal): Promise<string[] | undefined> {
  const options = { reject: false, stdin: 'ignore', timeout: INSPECT_MS, cancelSignal: signal } as const;
  const run = await execa('openclaw', ['plugins', 'inspect', 'deputy', '--runtime', '--json'], options);
  signal.throwIfAborted();
  if (run.code === 'ENOENT') return undefined;
  if (run.timedOut) return ['OpenClaw did not list its hooks in 5 minutes. Try again.'];
  try {
    const { typedHooks } = reportSchema.parse(JSON.parse(run.stdout));
    if (typedHooks.some(({ name }) => name === 'before_tool_call')) return [];
    return ['OpenClaw has no before_tool_call hook from Deputy. Run `deputy init`, and restart the gateway.'];
  } catch {
    return [`OpenClaw did not load the plugin: ${tail((run.stdout || run.stderr).trim(), 200)} Run \`deputy init\`.`];
  }
}
