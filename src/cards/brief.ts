import { GSTACK_INSTALL, PLANS_FOLDER, savedPlanPath } from '../core/brief.ts';
import type { JobView } from '../core/job.ts';
import type { Words } from './en.ts';
import { pathText } from './facts.ts';

/** What the method has settled: the skills that it runs, what stands in for one, or the plan that it builds. */
export function briefLines({ brief, method }: JobView, words: Words): string[] {
  const { skills = [], lacks, builds, shipsInto } = brief ?? {};
  return [
    ...(skills.length > 0 ? [words.runsSkills(skills.map(({ name }) => `/${name}`).join(', '))] : []),
    ...(lacks ? [words.skillMissing(lacks, method, GSTACK_INSTALL)] : []),
    ...(shipsInto ? [words.shipsInto(shipsInto)] : []),
    ...(builds ? [words.buildsPlan(pathText(builds))] : []),
  ];
}

/** Plans need no checks. A job that changed code before it turned to planning still does. */
export function holdsOnlyPlans({ brief, filesChanged }: JobView): boolean {
  return brief?.planPath !== undefined && filesChanged.every((path) => path.startsWith(`${PLANS_FOLDER}/`));
}

/** A planning job's result, and the next step. */
export function planLine({ brief, filesChanged }: JobView, words: Words): string | undefined {
  if (!brief?.planPath) return undefined;
  const path = savedPlanPath(brief, filesChanged);
  return path ? words.planSaved(pathText(path)) : words.noPlan;
}
