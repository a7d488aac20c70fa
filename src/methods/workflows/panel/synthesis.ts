import { oneLine } from '../../../core/text.ts';
import { type Answer, labelOf, type Panel } from './panel.ts';
import { bullets, type Phase } from './phase.ts';
import { prose } from './readers.ts';

/** One seat sums the answers up. If none does, they stand side by side. */
export async function sumUp(
  panel: Panel,
  name: string,
  answers: Answer<string>[],
  prompt: string,
): Promise<Pick<Phase, 'facts' | 'summary' | 'warned'>> {
  const agents = answers.map(({ agent }) => agent);
  const round = await panel.askOne(name, 'chair', agents, prompt, prose);
  const [chair] = round.answers;
  return {
    facts: [...panel.absences(round), chair ? panel.words.summedUpBy(chair.agent) : panel.words.notSummedUp],
    summary: chair?.value ?? sideBySide(answers),
    warned: !chair,
  };
}

/** Seats are told to begin with their conclusion. */
export function sideBySide(answers: Answer<string>[]): string {
  return bullets(answers.map((answer) => `${labelOf(answer)}: ${oneLine(answer.value, 300)}`));
}
