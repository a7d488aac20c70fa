import { ask } from './ask.ts';
import { build } from './build.ts';
import { debate } from './debate.ts';
import { define } from './define.ts';
import { deliver } from './deliver.ts';
import { develop } from './develop.ts';
import { discover } from './discover.ts';
import { embrace } from './embrace.ts';
import { feature } from './feature.ts';
import { gsd } from './gsd.ts';
import { plan } from './plan.ts';
import { review } from './review.ts';
import { security } from './security.ts';
import { ship, skill } from './skill.ts';
import type { Workflow } from './workflow.ts';

/** What a method's front matter can name. */
const TABLE = {
  build,
  discover,
  define,
  develop,
  deliver,
  embrace,
  debate,
  review,
  security,
  gsd,
  skill,
  ship,
  feature,
  plan,
  ask,
};

export type WorkflowName = keyof typeof TABLE;

export const WORKFLOWS: Record<WorkflowName, Workflow> = TABLE;
