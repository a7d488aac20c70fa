import { isRepairable } from '../../core/checks.ts';
import { PANEL_OPTIONS } from '../../core/panel.ts';
import { readPrompt } from '../../process/prompt.ts';
import { repairPrompt } from '../build.ts';
import { Panel } from './panel/panel.ts';
import { type Phase, panelWorkflow, publish, section } from './panel/phase.ts';
import { scoreWork } from './panel/score.ts';
import { type Groundwork, splitWork } from './panel/split.ts';
import type { Workflow } from './workflow.ts';

/** A follow-up is built and held to the same threshold, so the score on the card is always that of the present code. */
export const developFurther: Workflow['followUp'] = async (job, instructions, name) => {
  const panel = await Panel.convene(job, instructions, { step: `${name}/lineup` });
  const { author } = panel.lineup;
  const groundwork = { prompt: '', authors: [author], facts: [] };
  await publish(panel, 'develop', await buildToThreshold(panel, name, job.request, groundwork), name);
};

/** Builds, scores and repairs. */
export const develop = panelWorkflow('develop', {
  async run(job, instructions) {
    const panel = await Panel.convene(job, instructions);
    await publish(panel, 'develop', await developPhase(panel, job.request));
  },
  followUp: developFurther,
});

export async function developPhase(panel: Panel, request: string): Promise<Phase> {
  return buildToThreshold(panel, 'develop', request, await splitWork(panel, request));
}

async function buildToThreshold(panel: Panel, name: string, request: string, groundwork: Groundwork): Promise<Phase> {
  const { job, words, instructions } = panel;
  const threshold = PANEL_OPTIONS.develop.parse(job.options).quality_threshold;
  let summary = await job.agent(`${name}/build`, { prompt: groundwork.prompt, instructions });

  let failed: string | undefined;
  for (let repairs = 0; ; repairs++) {
    const step = `${name}/try-${repairs}`;
    const checks = await job.check(`${step}/check`);
    if (!checks) return { facts: groundwork.facts, summary, sections: [], warned: true, shortfall: words.nothingBuilt };
    const score = await scoreWork(panel, step, { request, checks, authors: groundwork.authors });
    const passes = checks.status !== 'failed' && score.points >= threshold;
    const rubric = score.rubric && readPrompt('seats/improve', { rubric: score.rubric });
    const repair = isRepairable(checks) && checks.commit !== failed && repairPrompt(checks);
    const prompt = checks.status === 'failed' ? repair : rubric;
    if (checks.status === 'failed') failed = checks.commit;
    if (passes || !prompt || repairs >= job.repairs) {
      return {
        facts: [words.score(score.points, threshold), ...score.facts, ...groundwork.facts],
        summary,
        sections: score.rubric ? [section(words.rubric, score.rubric)] : [],
        warned: score.warned,
        shortfall: passes ? undefined : words.below(repairs),
      };
    }
    summary = await job.agent(`${step}/repair`, { prompt, instructions });
  }
}
