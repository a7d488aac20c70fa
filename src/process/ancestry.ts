import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

/** OpenClaw names its processes so. Its TUI is left out: what runs beneath that was typed by a person. */
const OPENCLAW_HOST = /^openclaw(-gateway|-agent|-node\S*)?\s*$/;

/**
 * Whether this process was started by OpenClaw's assistant or by one of Deputy's agents. Variables are easy to drop, so
 * the parents are looked at too. An uncontained process that also leaves its parents gets past this.
 */
export function runsBeneathModel(env: NodeJS.ProcessEnv, runnerPidFile: string): boolean {
  if (env.DEPUTY_JOB || env.OPENCLAW_SHELL === 'exec' || env.OPENCLAW_SHELL === 'acp-client') return true;
  const runner = existsSync(runnerPidFile) ? Number(readFileSync(runnerPidFile, 'utf8')) : undefined;
  for (let pid = process.ppid; pid > 0; ) {
    const ancestor = describeProcess(pid);
    if (!ancestor) return false;
    if (pid === runner || OPENCLAW_HOST.test(ancestor.title)) return true;
    pid = ancestor.parent;
  }
  return false;
}

/** Undefined for one that has ended, or that this user may not see. */
function describeProcess(pid: number): { parent: number; title: string } | undefined {
  try {
    if (process.platform === 'linux') {
      const parent = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
      return { parent: Number(parent), title: readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')[0] ?? '' };
    }
    const line = execFileSync('/bin/ps', ['-o', 'ppid=,command=', '-p', String(pid)], { encoding: 'utf8' });
    const [parent, title = ''] = line.trim().split(/\s+/);
    return { parent: Number(parent), title };
  } catch {
    return undefined;
  }
}
