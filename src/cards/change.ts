import { type Command, commandLine } from '../commands/command.ts';
import type { Changeable } from '../core/change.ts';
import type { JobView } from '../core/job.ts';
import { METHOD_TIERS } from '../core/route.ts';
import { oneLine } from '../core/text.ts';
import { type Button, type Card, lines } from './card.ts';
import type { Words } from './en.ts';

const OFFERED_PROJECTS = 5;
const AGENTS = ['claude', 'codex', 'gemini'];
const CLAUDE_MODELS = ['opus', 'sonnet'];

/** What a job can be started over with. */
export function changeCard(job: JobView, projects: string[], { chat, button }: Words): Card {
  const offers = (setting: Changeable, values: readonly string[], present?: string): Button[] =>
    values
      .filter((value) => value !== present && /^\S+$/.test(value))
      .map((value) => ({
        label: `${chat.settings[setting]} ${oneLine(value, 24)}`,
        command: { verb: 'change', job: job.id, setting, value },
      }));
  return {
    tone: 'info',
    title: chat.changeWhat(job.id),
    blocks: lines(oneLine(job.task, 120), settingsLine(job), chat.changeHow(job.id)),
    buttons: [
      ...offers('project', projects, job.project.name).slice(0, OFFERED_PROJECTS),
      ...offers('agent', AGENTS, job.agent),
      ...offers('model', job.agent === 'claude' ? CLAUDE_MODELS : [], job.model),
      ...offers('method', METHOD_TIERS, job.method),
      { label: button.stop, command: { verb: 'stop', job: job.id }, style: 'danger' },
    ],
    about: { stream: job.id },
  };
}

/** "shop · claude (opus, high) · medium" */
export function settingsLine({ project, agent, model, effort, method }: JobView): string {
  const chosen = [model, effort].filter(Boolean).join(', ');
  return `${project.name} · ${agent}${chosen && ` (${chosen})`} · ${method}`;
}

/** For words after `/deputy` that may be a mistyped command, and must not become a job. */
export function unsureCard({ meant, flag, flags }: Command<'unsure'>, { chat }: Words): Card {
  const aboutFlag = flag && (flags?.includes(flag) ? chat.flagsGoFirst : chat.unknownFlag)(oneLine(flag, 40));
  return {
    tone: flag ? 'error' : 'info',
    title: aboutFlag || (meant ? chat.didYouMean(commandLine(meant)) : chat.notUnderstood),
    blocks: lines(Boolean(flags?.length) && chat.flagsAre(flags?.join(' ') ?? ''), chat.nothingStarted),
    buttons: flag
      ? []
      : [meant ?? ({ verb: 'help' } as const)].map((command) => ({ label: commandLine(command), command })),
  };
}
