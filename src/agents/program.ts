import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { DeputyError } from '../core/errors.ts';
import { expandHome } from '../core/paths.ts';
import { oneLine, tail } from '../core/text.ts';
import { locate } from '../process/search-path.ts';
import { spawnTethered } from '../process/tether.ts';

/** How long a program gets to save its session before it is killed. */
const PATIENCE_MS = 1000;
export const STATUS_PATIENCE_MS = 60_000;

/** An agent's program: `command` is a path, or a name on the agents' PATH. `fix` says how to get it. */
export function findProgram(command: string, env: Record<string, string>, fix: string): string {
  const wanted = expandHome(command, env.HOME ?? homedir());
  const found = locate(wanted, env);
  if (found) return found;
  const where = wanted.includes('/') ? 'is not the absolute path of a program' : "is not on the agents' PATH";
  throw new DeputyError('unavailable', `${command} ${where}. ${fix}`);
}

export type Running = ReturnType<typeof startProgram>;

/** A program that speaks on its standard streams. `stop` leaves no process of it. */
export function startProgram(program: string, args: string[], options: Parameters<typeof spawnTethered>[2]) {
  const { child, exited, end } = spawnTethered(program, args, options);
  let said = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    said = tail(said + text, 2000);
  });
  const died = exited.then((code): never => {
    throw new Error(
      `It exited with ${code ?? 'a signal'}. ${oneLine(tail(stripVTControlCharacters(said), 400), 400)}`.trim(),
    );
  });
  died.catch(() => {});
  return {
    child,
    /** The work's result; or a throw, as soon as the program dies or the signal aborts. */
    async during<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
      const aborted = Promise.withResolvers<never>();
      const abort = (): void => aborted.reject(signal.reason);
      if (signal.aborted) abort();
      signal.addEventListener('abort', abort);
      // A broken pipe is noticed before the exit, which says more.
      const explained = work.catch((error) =>
        child.stdout.readableEnded ? Promise.race([died, sleep(PATIENCE_MS).then(() => work)]) : Promise.reject(error),
      );
      return Promise.race([explained, died, aborted.promise]).finally(() => signal.removeEventListener('abort', abort));
    },
    async stop(gently: boolean): Promise<void> {
      if (gently) child.stdin.end();
      if (gently) await Promise.race([exited, sleep(PATIENCE_MS, undefined, { ref: false })]);
      await end();
    },
  };
}
