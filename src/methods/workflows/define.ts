import { readPrompt } from '../../process/prompt.ts';
import { agentsOf, Panel, quoted } from './panel/panel.ts';
import { bullets, inFull, type Phase, panelWorkflow, publish, section } from './panel/phase.ts';
import { distinct, listItems } from './panel/readers.ts';
import { vote } from './panel/vote.ts';

const ROLES = ['product owner', 'engineer', 'tester'];

/** Requirements from every seat, merged into one list, on which every seat then votes. */
export const define = panelWorkflow('define', {
  project: 'optional',
  async run(job, instructions) {
    const panel = await Panel.convene(job, instructions);
    await publish(panel, 'define', await definePhase(panel, job.request));
  },
});

export async function definePhase(panel: Panel, request: string): Promise<Phase & { agreed: string[] }> {
  const { words } = panel;
  const drafts = await panel.require(
    'define/draft',
    panel.members(ROLES),
    ({ role }) => ({ prompt: readPrompt('seats/requirements', { role, request }) }),
    listItems,
  );
  const proposals = drafts.answers.map((draft) => ({ ...draft, value: bullets(draft.value) }));
  const prompt = readPrompt('seats/merge-requirements', { answers: quoted(proposals) });
  const merged = await panel.askOne('define/merge', 'editor', agentsOf(drafts), prompt, listItems);
  const claims = merged.answers[0]?.value ?? distinct(drafts.answers.flatMap(({ value }) => value));

  const question = readPrompt('seats/is-required', { request });
  const poll = await vote(panel, 'define/vote', panel.members(ROLES), question, claims);
  const agreed = poll.counts.filter(({ carried }) => carried).map(({ claim }) => claim);
  const unanimous = poll.counts.filter((count) => count.unanimous).length;
  return {
    facts: [
      ...panel.attendance(drafts),
      ...panel.absences(merged),
      ...poll.facts,
      words.agreed(agreed.length, claims.length, unanimous),
    ],
    summary: poll.text,
    sections: [section(words.proposals, inFull(proposals))],
    warned: drafts.failures.length > 0 || !poll.clean,
    agreed,
  };
}
