import { type DeputyEvent, isNotice, type Judgement } from '../core/events.ts';
import type { JobView } from '../core/job.ts';
import { oneLine } from '../core/text.ts';
import { councilLine } from './ask.ts';
import type { Card } from './card.ts';
import { startLine } from './facts.ts';
import { noticeCard } from './notice.ts';
import { checksLine } from './verdict.ts';
import { wordsIn } from './words.ts';

/** It would fill most of a progress line. An approval's card shows the action whole. */
const CLONE_PATH = /(?<= )\/[\w./-]*\/work\/[\da-f-]{36}\/repo\//g;

/** An event as the terminal shows it, if it does. */
export function describeEvent(event: DeputyEvent, job: JobView): string | Card | undefined {
  const words = wordsIn(job.language);
  if (isNotice(event)) return noticeCard(event, job, job.language);
  switch (event.type) {
    case 'workspace.ready':
      return job.project.none ? undefined : startLine(event.start, words);
    case 'seats.asked':
      return `${event.step}: ${event.agents.join(', ')}`;
    case 'seat.ended':
      return event.problem && `${event.step}: ${event.agent}: ${oneLine(event.problem, 160)}`;
    case 'job.handed-over':
      return words.handedOver(job.id, event.agent);
    case 'agent.said':
      return event.text.replace(/^/gm, '│ ');
    case 'action.judged':
      return event.tier === 'L0' ? undefined : judgementLine(event);
    case 'outward.noted':
      return `noted for the result card: ${oneLine(event.act, 160)}`;
    case 'outward.tried':
      return `${event.by}: ${oneLine(event.act, 160)} · ${event.problem ?? event.url ?? 'sent'}`;
    case 'council.voted':
      return councilLine(event.result, words);
    case 'checkpoint.taken':
      return `checkpoint ${event.checkpoint}`;
    case 'check.started':
      return `Deputy runs: ${oneLine(event.command, 160)}`;
    case 'check.finished':
      return checksLine(event.report, words);
    case 'job.followup':
      return `${event.by}: ${oneLine(event.text, 160)}`;
    case 'job.order':
      return `${event.by}: ${oneLine(event.task, 160)}`;
    case 'terminal.changed':
      return `terminal: ${event.state}${event.attached ? ', attached' : ''}`;
    case 'question.answered':
      return `${event.by}: ${oneLine(event.answer, 160)}`;
    default:
      return undefined;
  }
}

export function judgementLine({ tier, allowed, by, action, reason }: Judgement): string {
  const shown = oneLine(action.replace(CLONE_PATH, ''), 160);
  if (!allowed) return `${tier} denied (${by}): ${shown} · ${reason}`;
  return by === 'policy' ? `${tier} ${shown}` : `${tier} allowed (${by}): ${shown}`;
}
