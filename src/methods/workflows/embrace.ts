import { PANEL_OPTIONS } from '../../core/panel.ts';
import { head } from '../../core/text.ts';
import { readPrompt } from '../../process/prompt.ts';
import { phraseOf, shortReplyOf } from '../../routing/short-replies.ts';
import { definePhase } from './define.ts';
import { deliverPhase } from './deliver.ts';
import { developFurther, developPhase } from './develop.ts';
import { discoverPhase } from './discover.ts';
import { Panel } from './panel/panel.ts';
import { bullets, type Phase, panelWorkflow, publish, section } from './panel/phase.ts';

/** All four phases, each given what the one before it found. After the last, the result card asks what to do. */
export const embrace = panelWorkflow('embrace', {
  async run(job, instructions) {
    const panel = await Panel.convene(job, instructions);
    const { autonomy = panel.lineup.autonomy } = PANEL_OPTIONS.embrace.parse(job.options);
    const brief = [job.request];
    const phases = new Map<string, Phase>();

    async function finish<Done extends Phase>(name: string, phase: Done, next?: string): Promise<Done> {
      phases.set(name, phase);
      await publish(panel, name, phase);
      const pauses = autonomy === 'supervised' || (autonomy === 'semi-autonomous' && (phase.warned || phase.shortfall));
      const notes = next && pauses ? await pause(panel, name, next, phase) : [];
      brief.push(...notes.map((note) => readPrompt('seats/note', { note })));
      return phase;
    }

    const research = await finish('discover', await discoverPhase(panel, job.request), 'define');
    brief.push(readPrompt('seats/found', { research: research.summary }));
    const { agreed } = await finish('define', await definePhase(panel, brief.join('\n\n')), 'develop');
    if (agreed.length > 0) brief.push(readPrompt('seats/agreed', { requirements: bullets(agreed) }));
    const built = await finish('develop', await developPhase(panel, brief.join('\n\n')), 'deliver');
    const handed = await finish('deliver', await deliverPhase(panel, brief.join('\n\n'), agreed));

    await publish(panel, 'embrace', {
      ...handed,
      facts: [...built.facts, ...handed.facts],
      sections: [...phases].map(([name, { facts, summary }]) => section(name, `${bullets(facts)}\n\n${summary}`)),
      shortfall: built.shortfall ?? handed.shortfall,
    });
  },
  followUp: developFurther,
});

/** Returns what the user added. Only a plain yes goes on: other words are noted, and the question is put again. */
async function pause(panel: Panel, name: string, next: string, phase: Phase): Promise<string[]> {
  const { job, words } = panel;
  const options = [{ label: words.goOn }, { label: words.stop }];
  const facts = [words.pause(name, next), phase.shortfall, ...phase.facts].filter(Boolean).join('\n');
  const notes: string[] = [];
  for (;;) {
    const text = notes.length === 0 ? `${facts}\n\n${head(phase.summary, 12_000)}` : words.noted(next);
    const answer = await job.ask(`${name}/pause-${notes.length}`, { text, options });
    const kind = shortReplyOf(answer)?.kind;
    const said = phraseOf(answer);
    if (kind === 'yes' || [phraseOf(words.goOn), 'continue', 'proceed'].includes(said)) return notes;
    if (kind === 'no' || kind === 'stop' || said === phraseOf(words.stop)) {
      await job.halt(`${name}/halt`);
      return notes;
    }
    notes.push(answer);
  }
}
