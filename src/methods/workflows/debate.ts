import { PANEL_OPTIONS } from '../../core/panel.ts';
import { readPrompt } from '../../process/prompt.ts';
import { type Answer, labelOf, type Member, Panel, quoted, type Round } from './panel/panel.ts';
import { inFull, panelWorkflow, publish, section } from './panel/phase.ts';
import { prose } from './panel/readers.ts';
import { sideBySide, sumUp } from './panel/synthesis.ts';

const ROLES = ['pragmatist', 'sceptic', 'strategist'];

/** Every seat speaks once a round. A seat that fails leaves the debate, and its last position stands. */
export const debate = panelWorkflow('debate', {
  project: 'optional',
  async run(job, instructions) {
    const { rounds, style, mode } = PANEL_OPTIONS.debate.parse(job.options);
    const panel = await Panel.convene(job, instructions);
    const { words } = panel;
    const positions = new Map<string, Answer<string>>();

    function turnOf(member: Member): string {
      const own = positions.get(labelOf(member));
      if (!own) return readPrompt('seats/debate-open');
      const others = [...positions.values()].filter((position) => position !== own);
      return mode === 'blinded'
        ? readPrompt('seats/debate-alone', { own: quoted([own]) })
        : readPrompt('seats/debate-critique', { own: quoted([own]), others: quoted(others) });
    }

    const held: Round<string>[] = [];
    let speakers = panel.members(ROLES);
    for (let number = 1; number <= rounds && speakers.length > 0; number++) {
      const values = { request: job.request, style, round: `${number}`, rounds: `${rounds}` };
      const order = (member: Member) => ({
        prompt: readPrompt('seats/debate', { ...values, role: member.role, turn: turnOf(member) }),
      });
      const round = await panel[number === 1 ? 'require' : 'ask'](`round-${number}`, speakers, order, prose);
      for (const answer of round.answers) positions.set(labelOf(answer), answer);
      speakers = round.answers.map(({ agent, role }) => ({ agent, role }));
      held.push(round);
    }

    const last = [...positions.values()];
    // Whoever summed up would have the others' answers in its prompt.
    const verdict =
      mode === 'blinded'
        ? { facts: [words.blinded], summary: sideBySide(last), warned: false }
        : await sumUp(
            panel,
            'verdict',
            last,
            readPrompt('seats/verdict', { request: job.request, answers: quoted(last) }),
          );
    const attendance = held.flatMap((round, index) => {
      const [count, ...rest] = panel.attendance(round);
      if (index === 0) return [count ?? '', ...rest];
      return round.failures.length > 0 ? [`${words.round(index + 1)}: ${count}`, ...rest] : [];
    });
    const spoken = held.filter(({ answers }) => answers.length > 0);
    await publish(panel, 'debate', {
      ...verdict,
      facts: [words.debate(spoken.length, style, mode), ...attendance, ...verdict.facts],
      sections: spoken.map(({ answers }, index) => section(words.round(index + 1), inFull(answers))),
    });
  },
});
