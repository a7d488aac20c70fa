import { buildChecked } from '../build.ts';
import type { Workflow } from './workflow.ts';

/** The agent does the task, and Deputy checks it. */
export const build: Workflow = {
  run: (job, instructions) => buildChecked(job, 'build', { prompt: job.request, instructions }),
};
