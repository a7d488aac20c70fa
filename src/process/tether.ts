import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { MARKER_VARIABLE, reap } from './reap.ts';

/** The watcher reads a pipe from us, which ends only when we close it or die. Then it kills the whole group. */
const WATCHED = '(read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-';

export interface Tethered {
  child: ChildProcessWithoutNullStreams;
  /** Resolves when it has ended, or could not start. */
  exited: Promise<number | null>;
  /** Ends the program and everything that it started. */
  end(): Promise<void>;
}

interface TetherOptions {
  cwd: string | undefined;
  /** The whole environment. */
  env: Record<string, string | undefined>;
  marker: string;
}

/** Starts a program that cannot outlive this process: an orphaned agent would go on calling its model. */
export function spawnTethered(program: string, args: string[], { cwd, env, marker }: TetherOptions): Tethered {
  const own = `${marker}/${randomUUID()}`;
  const child = spawn('/bin/sh', ['-c', WATCHED, 'deputy', program, ...args], {
    cwd,
    env: { ...env, [MARKER_VARIABLE]: own },
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  }) as ChildProcessWithoutNullStreams;
  // A program that dies while we write to it is reported by its exit.
  for (const pipe of child.stdio) pipe?.on('error', () => {});
  const exited = new Promise<number | null>((resolve) => child.once('exit', resolve).on('error', () => resolve(null)));
  return {
    child,
    exited,
    async end() {
      await reap(own);
      child.stdio[3]?.destroy();
      await exited;
    },
  };
}
