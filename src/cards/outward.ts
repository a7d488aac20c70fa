import type { JobView } from '../core/job.ts';
import { describeAct, type NotedAct } from '../core/outward.ts';
import { oneLine } from '../core/text.ts';
import { type Block, type Button, type Card, lines, showButton } from './card.ts';
import type { Words } from './en.ts';

const LISTED_PACKAGES = 12;

export function packagesLine({ newPackages = [] }: JobView, words: Words): string | false {
  const names = newPackages.slice(0, LISTED_PACKAGES).map((name) => oneLine(name, 60));
  return names.length > 0 && words.outward.packages(names, newPackages.length - names.length);
}

/** What became of the acts that were tried, and then the whole of those that wait. */
export function outwardBlocks(job: JobView, words: Words): Block[] {
  const waiting = waitingActs(job);
  const isEarlier = ({ act }: NotedAct) => act.kind === 'push' && job.work && act.commit !== job.work.head;
  const said = lines(
    ...(job.outward ?? []).map((noted) => outcomeLine(noted, words)),
    waiting.some(isEarlier) && words.outward.earlierCommit,
    waiting.length > 0 && words.outward.waiting,
  );
  const text = waiting.map(({ act }) => describeAct(act)).join('\n\n');
  return text ? [...said, { kind: 'action', text }] : said;
}

export function sendButtons(job: JobView, words: Words): Button[] {
  const numbers = waitingActs(job).map(({ number }) => number);
  const command = { verb: 'send', job: job.id, seen: Math.max(...numbers) } as const;
  return numbers.length > 0 ? [{ label: words.outward.send, command, style: 'success' }] : [];
}

/** The answer to Send. */
export function sentCard(job: JobView, words: Words): Card {
  const isDone = job.outward?.every(({ state }) => state === 'sent');
  return {
    tone: isDone ? 'success' : 'error',
    title: isDone ? words.outward.allSent(job.id) : words.outward.notAllSent(job.id),
    blocks: outwardBlocks(job, words),
    buttons: [...sendButtons(job, words), showButton(job.id)],
    about: { stream: job.id },
  };
}

function waitingActs({ outward = [], landing }: JobView): NotedAct[] {
  return landing?.state === 'discarded' ? [] : outward.filter(({ state }) => state === 'noted');
}

function outcomeLine({ act, state, url, problem }: NotedAct, { outward }: Words): string | false {
  const what = oneLine(describeAct(act), 60);
  if (state === 'sent') return outward.sent(url ?? what);
  const why = oneLine(problem ?? '', 300);
  return state === 'noted' ? why !== '' && outward.notSent(what, why) : outward.unsure(what, why);
}
