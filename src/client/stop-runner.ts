import { setTimeout as sleep } from 'node:timers/promises';
import { DeputyError } from '../core/errors.ts';
import { LOCAL } from '../core/job.ts';
import { tryLock } from '../process/lock.ts';
import type { Client } from './client.ts';

const EXIT_WAIT_MS = 30_000;

/** Ends the runner and waits until its agents have ended too. Returns its pid, or null if none was running. */
export async function stopRunner(client: Client): Promise<number | null> {
  const stopped = await client.callIfRunning('runner.stop', {}, { ...LOCAL, via: 'person' });
  if (!stopped) return null;
  for (const deadline = Date.now() + EXIT_WAIT_MS; Date.now() < deadline; await sleep(20)) {
    const release = tryLock(client.paths.lockFile);
    release?.();
    // A client that was watching a job may have started the next runner already.
    const next = release ? null : await client.callIfRunning('runner.status', {}, { ...LOCAL, via: 'person' });
    if (release || (next && next.result.pid !== stopped.result.pid)) return stopped.result.pid;
  }
  throw new DeputyError('unavailable', `The runner (pid ${stopped.result.pid}) is still stopping its jobs.`);
}

/** Does `work` holding the runner's lock. The plugin, or a client that watches a job, may start a runner at any time. */
export async function withRunnerStopped<T>(client: Client, work: () => Promise<T>): Promise<T> {
  for (const deadline = Date.now() + EXIT_WAIT_MS; Date.now() < deadline; await sleep(20)) {
    await stopRunner(client);
    const release = tryLock(client.paths.lockFile);
    if (release) return work().finally(release);
  }
  throw new DeputyError('unavailable', 'A runner keeps starting. Stop the gateway or the user service, and try again.');
}
