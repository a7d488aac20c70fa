import { readPrompt } from '../../process/prompt.ts';
import { Panel, quoted } from './panel/panel.ts';
import { inFull, type Phase, panelWorkflow, publish, section } from './panel/phase.ts';
import { prose } from './panel/readers.ts';
import { sumUp } from './panel/synthesis.ts';

const ANGLES = ['analyst', 'scout', 'sceptic'];

/** Research from several angles, then one synthesis that says who found what. */
export const discover = panelWorkflow('discover', {
  project: 'optional',
  async run(job, instructions) {
    const panel = await Panel.convene(job, instructions);
    await publish(panel, 'discover', await discoverPhase(panel, job.request));
  },
});

export async function discoverPhase(panel: Panel, request: string): Promise<Phase> {
  const round = await panel.require(
    'discover/research',
    panel.members(ANGLES),
    ({ role }) => ({ prompt: readPrompt('seats/research', { role, request }) }),
    prose,
  );
  const prompt = readPrompt('seats/synthesis', { request, answers: quoted(round.answers) });
  const { facts, summary, warned } = await sumUp(panel, 'discover/synthesis', round.answers, prompt);
  return {
    facts: [...panel.attendance(round), ...facts],
    summary,
    sections: [section(panel.words.everyAnswer, inFull(round.answers))],
    warned: warned || round.failures.length > 0,
  };
}
