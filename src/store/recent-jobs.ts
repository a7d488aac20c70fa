import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JobView } from '../core/job.ts';
import type { DeputyPaths } from '../core/paths.ts';
import { replaceFileSync } from '../process/replace-file.ts';

/** What a runner leaves behind as it exits, so that ordinary chat need not start the next one to know of its jobs. */
export type RecentJobs = { conversation: string; job: JobView }[];

const fileIn = ({ state }: DeputyPaths): string => join(state, 'recent-jobs.json');

export function saveRecentJobs(paths: DeputyPaths, jobs: RecentJobs): void {
  replaceFileSync(fileIn(paths), JSON.stringify(jobs));
}

/** Newest first. It is only a hint, which the next runner writes again. */
export function readRecentJobs(paths: DeputyPaths): RecentJobs {
  try {
    return JSON.parse(readFileSync(fileIn(paths), 'utf8')) as RecentJobs;
  } catch {
    return [];
  }
}
