import { DeputyError } from '../core/errors.ts';
import type { CommandOptions, RunCommand } from '../core/sandbox.ts';

/** The last line of its log says how it ended. The variable spares us any quoting. */
const DETACHED = `log=$(mktemp "$TMPDIR/background-XXXXXX") || exit
set -m
{ bash -c "$DEPUTY_COMMAND"; echo "[Ended with exit code $?]"; } </dev/null >>"$log" 2>&1 &
echo "$! $log"`;

/** Starts a command in a process group of its own, `pid`, and does not wait. */
export async function inBackground(
  run: RunCommand,
  command: string,
  { cwd, env }: CommandOptions = {},
): Promise<{ pid: number; log: string }> {
  const { output } = await run(DETACHED, { cwd, env: { ...env, DEPUTY_COMMAND: command } });
  const [, pid, log] = /^(\d+) (\/.+)$/m.exec(output) ?? [];
  if (!log) throw new DeputyError('unavailable', `The command could not be started: ${output.trim()}`);
  return { pid: Number(pid), log };
}
