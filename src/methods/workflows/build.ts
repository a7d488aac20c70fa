import { readPrompt } from '../../process/prompt.ts';
import { buildChecked } from '../build.ts';
import type { Workflow } from './workflow.ts';

/** The agent does the task, and Deputy checks it. */
export const build: Workflow = {
  run(job, instructions) {
    const { request, brief } = job;
    // Sent bare, the request would be taken for the very command that is missing.
    const prompt = brief.lacks ? readPrompt('steps/stand-in', { skill: brief.lacks, request }) : request;
    return buildChecked(job, 'build', { prompt, instructions });
  },
};
