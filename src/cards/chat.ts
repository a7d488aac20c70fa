import { usageOf, type Verb, verbsIn } from '../commands/command.ts';
import { GROUPS } from '../commands/table.ts';
import type { JobView } from '../core/job.ts';
import type { Language } from '../core/route.ts';
import { oneLine } from '../core/text.ts';
import { type Card, lines, showButton } from './card.ts';
import { jobLine } from './facts.ts';
import { clockTime, wordsIn } from './words.ts';

const LISTED = 9;

/** One line. A reply to it is about `job`. */
export function remarkCard(title: string, job?: string | null): Card {
  return { tone: 'info', title, blocks: [], buttons: [], about: job ? { stream: job } : undefined };
}

/** Jobs to pick from, each with a button that runs `verb` on it. */
export function jobsCard(title: string, jobs: JobView[], verb: 'show' | 'stop', language: Language): Card {
  const words = wordsIn(language);
  const listed = jobs.slice(0, LISTED);
  const rows = listed.map((job) => jobLine(job, words));
  return {
    tone: 'info',
    title,
    blocks: lines(...rows, rows.length === 0 && words.nothingYet),
    buttons: listed.map(({ id }) =>
      verb === 'stop' ? { label: `${words.button.stop} #${id}`, command: { verb, job: id } } : showButton(id),
    ),
  };
}

export function checkpointsCard(
  job: string,
  checkpoints: { checkpoint: number; at: string; before: string }[],
  language: Language,
): Card {
  const words = wordsIn(language);
  const listed = checkpoints.slice(-LISTED);
  const rows = listed.map((one) =>
    words.checkpoint(one.checkpoint, clockTime(one.at, language), oneLine(one.before, 80)),
  );
  return {
    tone: 'info',
    title: words.checkpointsOf(job),
    blocks: lines(...rows, rows.length === 0 && words.nothingYet),
    buttons: listed.map(({ checkpoint }) => ({
      label: words.restore(checkpoint),
      command: { verb: 'restore', job, checkpoint },
    })),
    about: { stream: job },
  };
}

export function helpCard(language: Language): Card {
  const { help } = wordsIn(language);
  return {
    tone: 'info',
    title: help.title,
    blocks: lines(
      `/deputy [--project NAME] [--method NAME] [--agent NAME] [--model NAME] [--effort LEVEL] [--option NAME=VALUE] TASK: ${help.task}`,
      `/deputy: ${help.alone}`,
      ...GROUPS.map((group) => `/deputy ${verbsIn(group).map(chatUsage).join(' | ')}: ${help[group]}`),
    ),
    buttons: [],
  };
}

/** "deny ID [REASON]" */
function chatUsage(verb: Verb): string {
  return usageOf(verb).replace(/ .*/, (args) => args.replace(/[<>.]/g, '').toUpperCase());
}
