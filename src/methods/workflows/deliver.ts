import { readPrompt } from '../../process/prompt.ts';
import { Panel } from './panel/panel.ts';
import { type Phase, panelWorkflow, publish } from './panel/phase.ts';
import { listItems } from './panel/readers.ts';
import { vote } from './panel/vote.ts';

const ROLES = ['product owner', 'tester', 'maintainer'];

/** Runs the checks, and has every seat judge the work against the same requirements. */
export const deliver = panelWorkflow('deliver', {
  looksAt: 'result',
  async run(job, instructions) {
    const panel = await Panel.convene(job, instructions);
    await publish(panel, 'deliver', await deliverPhase(panel, job.request, []));
  },
});

/** With no `agreed` requirements, a seat first draws them from the request. */
export async function deliverPhase(panel: Panel, request: string, agreed: string[]): Promise<Phase> {
  const { job, words, lineup } = panel;
  const status = (await job.checkAsItStands('deliver/check'))?.status ?? 'none';
  const listing = readPrompt('seats/list-requirements', { request });
  const listed = await panel.askOne(
    'deliver/list',
    'editor',
    agreed.length > 0 ? [] : lineup.ready,
    listing,
    listItems,
  );
  const requirements = agreed.length > 0 ? agreed : (listed.answers[0]?.value ?? [words.wholeRequest]);

  const work = await job.show('deliver/work', job.subject);
  const question = readPrompt('seats/is-met', { request, work, checks: status });
  const poll = await vote(panel, 'deliver/vote', panel.members(ROLES), question, requirements);
  const met = poll.counts.filter(({ carried }) => carried).length;
  return {
    facts: [words.met(met, requirements.length), words.checks[status], ...panel.absences(listed), ...poll.facts],
    summary: poll.text,
    sections: [],
    warned: !poll.clean || status !== 'passed',
    shortfall: status === 'failed' || met < requirements.length ? words.notReady : undefined,
  };
}
