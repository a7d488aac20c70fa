import type { Look } from '../../../core/pull-request.ts';

/** CI that has not finished after this long is not going to. */
const LONGEST_CI_MS = 6 * 3_600_000;

/** The wait between two questions to a repository: what changed, and where are its base branches? */
export function repositoryPause(pollMs: number, quietMs: number): number {
  return Math.min(Math.max(pollMs, quietMs / 10), 5 * pollMs);
}

/** The wait between two readings of a pull request that its repository does not name as changed. CI is not named. */
export function readingPause(pollMs: number, { at, isPending }: Look, now: number): number {
  const quietMs = now - Date.parse(at);
  const longest = isPending && quietMs < LONGEST_CI_MS ? 2 * pollMs : 360 * pollMs;
  return Math.min(Math.max(pollMs, quietMs / 4), longest);
}
