import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DeputyError } from '../core/errors.ts';
import type { DeputyPaths } from '../core/paths.ts';
import { withoutSessionMarkers } from '../core/session-markers.ts';
import type { Reply } from '../core/wire.ts';
import { readConfig } from '../store/config-file.ts';

/** The runner mostly waits, so it trades a little speed for a heap that stays small. */
const SMALL_HEAP = ['--optimize-for-size', '--heap-growing-percent=30'];

/** What Node is given to run the runner. */
export function runnerArguments(program: string): string[] {
  return [...SMALL_HEAP, program, 'runner', 'serve'];
}

/** Starts a detached runner, and returns once one is serving. Many clients may do this at once. */
export async function launchRunner(paths: DeputyPaths, program: string, env: NodeJS.ProcessEnv): Promise<void> {
  // A missing or broken configuration is said before anything is made or spawned.
  readConfig(paths.config);
  mkdirSync(paths.state, { recursive: true, mode: 0o700 });
  const logFile = join(paths.state, 'runner.log');
  const log = openSync(logFile, 'a', 0o600);
  const runner = spawn(process.execPath, runnerArguments(program), {
    cwd: paths.home,
    env: { ...withoutSessionMarkers(env), DEPUTY_HOME: paths.home },
    detached: true,
    stdio: ['ignore', 'pipe', log],
  });
  closeSync(log);
  runner.unref();

  const { stdout } = runner;
  const line = await new Promise<string | undefined>((resolve, reject) => {
    runner.on('error', reject);
    if (stdout)
      createInterface(stdout)
        .once('line', resolve)
        .once('close', () => resolve(undefined));
  });
  stdout?.destroy();
  if (!line) throw new DeputyError('unavailable', `Deputy's runner did not start. The cause is in ${logFile}.`);
  const reply = JSON.parse(line) as Reply;
  if ('error' in reply) throw new DeputyError(reply.error.code, reply.error.message);
}
