import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Every process of a job inherits this, so it can be found after it has left its parent and its group. */
export const MARKER_VARIABLE = 'DEPUTY_JOB';

/** Bounds the wait for a process that cannot die yet, such as one stuck on a dead network disk. */
const MAX_ROUNDS = 100;

interface Process {
  pid: number;
  parent: number;
  marked: boolean;
}

/** Kills each process whose marker begins so, and all below them. */
export async function reap(marker: string): Promise<void> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const all = listProcesses(`${MARKER_VARIABLE}=${marker}`).filter(({ pid }) => pid !== process.pid);
    const doomed = new Set(all.filter(({ marked }) => marked).map(({ pid }) => pid));
    if (doomed.size === 0) return;
    for (const pid of doomed) for (const child of all) if (child.parent === pid) doomed.add(child.pid);
    for (const pid of doomed) kill(pid);
    await sleep(10);
  }
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It ended by itself meanwhile.
  }
}

function listProcesses(entry: string): Process[] {
  if (process.platform !== 'linux') {
    const listing = execFileSync('/bin/ps', ['-axEww', '-o', 'pid=,ppid=,command='], { maxBuffer: 2 ** 28 });
    return String(listing)
      .split('\n')
      .map((line) => ({ ids: line.trim().split(/\s+/, 2).map(Number), marked: line.includes(` ${entry}`) }))
      .map(({ ids: [pid = 0, parent = 0], marked }) => ({ pid, parent, marked }));
  }
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const marked = new Set(pids.filter((pid) => `\0${readProc(pid, 'environ')}`.includes(`\0${entry}`)));
  // Most looks find none, and then need no parents.
  return (marked.size > 0 ? pids : []).map((pid) => ({
    pid: Number(pid),
    parent: Number(/\) \S (\d+) [^)]*$/.exec(readProc(pid, 'stat'))?.[1]),
    marked: marked.has(pid),
  }));
}

/** Empty for a process that has ended, or is someone else's. */
function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    return '';
  }
}
