import { build } from './build.ts';
import { feature } from './feature.ts';
import { plan } from './plan.ts';
import { ship, skill } from './skill.ts';
import type { Workflow } from './workflow.ts';

/** What a method's front matter can name. */
const TABLE = {
  build,
  skill,
  ship,
  feature,
  plan,
};

export type WorkflowName = keyof typeof TABLE;

export const WORKFLOWS: Record<WorkflowName, Workflow> = TABLE;
