import { z } from 'zod';
import type { CheckReport } from '../../../core/checks.ts';
import { digest } from '../../../evidence/chain.ts';
import { readPrompt } from '../../../process/prompt.ts';
import type { Panel } from './panel.ts';
import { bullets } from './phase.ts';
import { json } from './readers.ts';

/** What passing checks are worth. The rubric gives the rest, and all of it in a project that has no checks. */
const CHECK_POINTS = 40;
const TOP_MARK = 10;

const mark = z.number().min(0).max(TOP_MARK);
const rubricSchema = z.object({
  marks: z.object({ completeness: mark, correctness: mark, tests: mark, clarity: mark, safety: mark }),
  problems: z.array(z.string()).default([]),
});

export interface Score {
  points: number;
  facts: string[];
  /** The marks and the problems, if a seat gave them. */
  rubric?: string;
  warned: boolean;
}

/** Failing checks score nothing, and no grader is paid to look at such work. */
export async function scoreWork(
  panel: Panel,
  name: string,
  work: { request: string; checks: CheckReport; authors: string[] },
): Promise<Score> {
  const { words, job, lineup } = panel;
  const { request, checks, authors } = work;
  const facts = [words.checks[checks.status]];
  if (checks.status === 'failed') return { points: 0, facts, warned: true };

  const patch = await job.show(`${name}/patch`, { kind: 'job' });
  const distance = (agent: string): number => Number(!authors.includes(agent)) + Number(agent !== lineup.author);
  const graders = lineup.ready.toSorted((a, b) => distance(b) - distance(a));
  // A resumed job may have moved on since a rubric was given. That of other code must not count for this.
  const step = `${name}/rubric-${digest(patch).slice(-12)}`;
  const round = await panel.askOne(
    step,
    'grader',
    graders,
    readPrompt('seats/rubric', { request, patch }),
    json(rubricSchema),
  );
  facts.push(...panel.absences(round));

  const fromChecks = checks.status === 'passed' ? CHECK_POINTS : 0;
  const [grade] = round.answers;
  if (!grade) return { points: fromChecks, facts: [...facts, words.noRubric], warned: true };
  const marks = Object.entries(grade.value.marks);
  const total = marks.reduce((sum, [, given]) => sum + given, 0);
  const fromRubric = Math.floor(((100 - fromChecks) * total) / (marks.length * TOP_MARK));
  return {
    points: fromChecks + fromRubric,
    facts: [
      ...facts,
      words.rubricBy(grade.agent, fromRubric, 100 - fromChecks),
      ...(authors.includes(grade.agent) ? [words.ownRubric(grade.agent)] : []),
    ],
    rubric: bullets([marks.map(([what, given]) => `${what} ${given}/${TOP_MARK}`).join(', '), ...grade.value.problems]),
    warned: checks.status === 'none' || round.failures.length > 0,
  };
}
