import { GSTACK_INSTALL, savedPlanPath } from '../core/brief.ts';
import type { JobView } from '../core/job.ts';
import type { Words } from './en.ts';
import { pathText } from './facts.ts';

/** What the method has settled: the skills that it runs, what stands in for one, or the plan that it builds. */
export function briefLines({ brief, method }: JobView, words: Words): string[] {
  const { skills = [], lacks, builds, shipsInto } = brief ?? {};
  return [
    ...(skills.length > 0 ? [words.runsSkills(skills.map(({ name }) => `/${name}`).join(', '))] : []),
    ...(lacks ? [words.standIn(lacks, method, GSTACK_INSTALL)] : []),
    ...(shipsInto ? [words.shipsInto(shipsInto)] : []),
    ...(builds ? [words.buildsPlan(pathText(builds))] : []),
  ];
}

/** A planning job's result, in place of the checks that it has no need of. */
export function planLine({ brief, filesChanged }: JobView, words: Words): string | undefined {
  if (!brief?.planPath) return undefined;
  const path = savedPlanPath(brief, filesChanged);
  return path ? words.planSaved(pathText(path)) : words.noPlan;
}
