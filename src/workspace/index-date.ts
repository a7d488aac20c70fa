// At every look, git reads each file that is as new as its index, to the second: in a new clone, all of them.
// Dating the index at the next second spares that, and is safe as long as nothing is written before then.
import { lstatSync, lutimesSync } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** About 2,000 files. Fewer are read in no time. */
const LARGE_INDEX_BYTES = 160_000;
/** Files are stamped by a coarser clock than ours. */
const CLOCK_LAG_MS = 20;

const indexOf = (clone: string): string => join(clone, '.git', 'index');

/** Call it only while the index is one that Deputy has just written. */
export function postdateIndex(clone: string): void {
  const nextSecond = Math.floor(Date.now() / 1000) + 1;
  if (lstatSync(indexOf(clone)).size > LARGE_INDEX_BYTES) lutimesSync(indexOf(clone), nextSecond, nextSecond);
}

/** Waits until git would notice a write. The agent may have done anything to the index, so at most a second. */
export async function untilIndexDate(clone: string): Promise<void> {
  const index = await lstat(indexOf(clone)).catch(() => undefined);
  const aheadMs = (index?.mtimeMs ?? 0) + CLOCK_LAG_MS - Date.now();
  if (aheadMs > 0) await sleep(Math.min(aheadMs, 1000 + CLOCK_LAG_MS));
}
