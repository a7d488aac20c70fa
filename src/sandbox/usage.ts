import { readdirSync, readFileSync, statfsSync } from 'node:fs';
import { execa } from 'execa';

export interface Usage {
  processes: number;
  memoryBytes: number;
}

/** From the sandbox's own `/proc`, which lists just its processes, however they left their parents. */
export function usageInside(bubblewrap: number, memoryLimit: number): Usage {
  const first = readFileSync(`/proc/${bubblewrap}/task/${bubblewrap}/children`, 'utf8').trim();
  const root = `/proc/${Number.parseInt(first, 10)}/root`;
  const pids = readdirSync(`${root}/proc`).filter((name) => /^\d+$/.test(name));
  const sum = (file: string, field: RegExp): number =>
    pids.reduce((total, pid) => total + 1024 * Number(field.exec(textOf(`${root}/proc/${pid}/${file}`))?.[1] ?? 0), 0);
  const { blocks, bfree, bsize } = statfsSync(`${root}/dev`);
  const inFiles = (blocks - bfree) * bsize;
  const quick = inFiles + sum('status', /^RssAnon:\s*(\d+)/m);
  // The quick figure counts what forked processes share once for each. The true one is slow to read.
  const memoryBytes = quick > memoryLimit ? inFiles + sum('smaps_rollup', /^Pss_Anon:\s*(\d+)/m) : quick;
  return { processes: pids.length, memoryBytes };
}

/** Of a process and those below it. One that has left its parents is missed. */
export async function usageBelow(top: number): Promise<Usage> {
  const { stdout } = await execa('/bin/ps', ['-axo', 'pid=,ppid=,rss=']);
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const children = Map.groupBy(rows, ([, parent]) => parent);
  const family = rows.filter(([pid]) => pid === top);
  for (const [pid] of family) family.push(...(children.get(pid) ?? []));
  return { processes: family.length, memoryBytes: family.reduce((total, [, , kb = 0]) => total + kb * 1024, 0) };
}

export function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

export async function bytesIn(folders: string[]): Promise<number> {
  // Files come and go while it counts, which it reports as a failure.
  const { stdout = '' } = await execa('du', ['-skx', ...folders], { reject: false });
  return [...stdout.matchAll(/^\d+/gm)].reduce((total, [kb]) => total + Number(kb) * 1024, 0);
}

function textOf(path: string): string {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    // The process has ended.
    return '';
  }
}
