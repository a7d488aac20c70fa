import { configLine } from '../../../core/access.ts';
import { DeputyError } from '../../../core/errors.ts';
import { MAX_PANEL_REQUEST_BYTES, PANEL_OPTIONS, type PanelWorkflow } from '../../../core/panel.ts';
import { head, oneLine } from '../../../core/text.ts';
import { readPrompt } from '../../../process/prompt.ts';
import { buildChecked } from '../../build.ts';
import type { Workflow } from '../workflow.ts';
import { type Answer, labelOf, type Panel } from './panel.ts';

const RECALLED = 60_000;

/** What one stretch of a panel's work came to. */
export interface Phase {
  /** What Deputy saw. */
  facts: string[];
  /** The conclusion, in the models' words. */
  summary: string;
  /** The rest of the document, in which no dissent is left out. */
  sections: string[];
  /** A seat was lost, a vote was split or something could not be checked. */
  warned: boolean;
  shortfall?: string;
  /** More files to save, by their ending. */
  files?: Record<string, string>;
}

export function section(title: string, body: string): string {
  return `## ${title}\n\n${body}`;
}

export function inFull(answers: Answer<string>[]): string {
  return answers.map((answer) => `### ${labelOf(answer)}\n\n${answer.value}`).join('\n\n');
}

export function bullets(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

/** Saves the phase as the document `name`, and makes it the job's result. */
export function publish(panel: Panel, name: string, phase: Phase, step = name): Promise<void> {
  const { summary, shortfall } = phase;
  const facts = [...new Set([...phase.facts, ...panel.makeup()])];
  const title = `# ${name}: ${oneLine(panel.job.request.slice(0, 1000).split('\n\n')[0] ?? '', 120)}`;
  const md = `${[title, shortfall, bullets(facts), summary, ...phase.sections].filter(Boolean).join('\n\n')}\n`;
  return panel.job.save(`${step}/save`, { name, files: { md, ...phase.files }, facts, summary, shortfall });
}

/** What all of a panel's workflows have in common. */
export function panelWorkflow(name: PanelWorkflow, own: Workflow): Workflow {
  return {
    options: PANEL_OPTIONS[name],
    maxRequestBytes: MAX_PANEL_REQUEST_BYTES,
    admit({ config: { enabledWorkflows } }) {
      if (enabledWorkflows.includes(name)) return;
      const line = configLine('enabledWorkflows', [...enabledWorkflows, name]);
      throw new DeputyError('refused', `The workflow "${name}" is switched off. To use it, in config.json set ${line}`);
    },
    /** The job's own agent has seen nothing of what the seats did, so it gets their document. */
    async followUp(job, _instructions, step) {
      const document = head(await job.saved(`${step}/document`), RECALLED);
      const prompt = readPrompt('seats/follow-up', { request: head(job.request, RECALLED), document });
      if (job.canBuild) await buildChecked(job, step, { prompt, instructions: '' });
      else await job.agent(step, { prompt, instructions: readPrompt('seats/no-building'), writesOnly: [] });
    },
    ...own,
  };
}
