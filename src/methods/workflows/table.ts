import { build } from './build.ts';
import type { Workflow } from './workflow.ts';

/** What a method's front matter can name. */
const TABLE = {
  build,
};

export type WorkflowName = keyof typeof TABLE;

export const WORKFLOWS: Record<WorkflowName, Workflow> = TABLE;
