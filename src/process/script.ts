import { execa } from 'execa';
import type { RunScript } from '../core/work.ts';

/** For e2e/rig/workspace.ts alone: scripts with no sandbox. */
export function scriptRunner({ env }: { env: Record<string, string> }): RunScript {
  return async (command, cwd, extra) => {
    const options = { cwd, env: { ...env, CI: 'true', ...extra }, extendEnv: false, reject: false, all: true } as const;
    const { exitCode = null, all = '' } = await execa('bash', ['-c', command], options);
    return { exitCode, timedOut: false, output: all };
  };
}
