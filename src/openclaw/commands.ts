import { approvalCard, choicesCard, questionCard } from '../cards/ask.ts';
import { type Card, lines, showButton } from '../cards/card.ts';
import { checkpointsCard, helpCard, jobsCard, remarkCard } from '../cards/chat.ts';
import { diffCard, documentCard, logCard, startCard, statusCard } from '../cards/job.ts';
import { noticeCard } from '../cards/notice.ts';
import { overviewCard } from '../cards/overview.ts';
import { wordsIn } from '../cards/words.ts';
import type { Client } from '../client/client.ts';
import { type Caller, peerName } from '../core/job.ts';
import type { Language } from '../core/route.ts';
import { oneLine } from '../core/text.ts';
import type { Command } from '../routing/command.ts';
import { gsdCommandIn } from '../routing/gsd-command.ts';
import type { Started } from '../runner/operations/steering.ts';
import type { InputOf, OperationName } from '../runner/operations/table.ts';
import { orderCards } from './order-cards.ts';

const LOG_BYTES = 1_000_000;
const SHOWN_ASKS = 5;

export interface Asker {
  client: Client;
  caller: Caller;
  language: Language;
}

/** Does what the person asked, and returns the cards that answer them. */
export async function runCommand(command: Command, asker: Asker): Promise<Card[]> {
  const { client, caller, language } = asker;
  const words = wordsIn(language);
  const call = <Name extends OperationName>(name: Name, input: InputOf<Name>) => client.call(name, input, caller);
  /** For an outcome that the job's own chat hears of as a notice. */
  const once = async (job: string, card: Card): Promise<Card[]> =>
    (await call('notices.reach', { job })) ? [] : [card];

  switch (command.verb) {
    case 'help':
      return [helpCard(language)];
    case 'overview':
      return [overviewCard(await call('overview', {}), language)];
    case 'jobs':
      return [jobsCard(words.yourJobs, await call('jobs', {}), 'show', language)];
    case 'approvals': {
      const cards = await askCards(asker, ({ id }) => command.ids?.includes(id) ?? true);
      const why = command.because && { several: words.several, 'press-needed': words.pressNeeded }[command.because];
      if (cards.length === 0) return [remarkCard(words.needsYou(0))];
      return why ? [remarkCard(why), ...cards] : cards;
    }
    case 'start':
    case 'choose': {
      const started = await call(command.verb, command);
      const isCommand =
        'job' in started && started.job.queue && (command.verb === 'choose' || gsdCommandIn(command.task));
      return isCommand ? orderCards(started.job, asker) : [startedCard(started, language)];
    }
    case 'method':
      return [startCard(await call('method', command))];
    case 'handover': {
      const { id, agent } = await call('handover', command);
      return [remarkCard(words.handedOver(id, agent), id)];
    }
    case 'approve':
      return [remarkCard(words.allowed(command.forJob), (await call('approve', command)).job)];
    case 'deny':
      return [remarkCard(words.denied(command.reason !== undefined), (await call('deny', command)).job)];
    case 'answer': {
      const { question, answer } = await call('answer', command);
      return [remarkCard(words.answered(question.job, oneLine(answer, 80)), question.job)];
    }
    case 'show': {
      const job = await call('show', command);
      const asks = job.status === 'waiting' ? await askCards(asker, (ask) => ask.job === job.id) : [];
      return [statusCard(job, language), ...asks];
    }
    case 'diff': {
      const { job, patch } = await call('diff', command);
      return [diffCard(job, patch, language)];
    }
    case 'logs': {
      const { text } = await call('transcript', { ...command, bytes: LOG_BYTES });
      // The result's card showed only the end of a failed check, which is no part of the agent's transcript.
      const { checks } = await call('show', command);
      return [logCard(command.job, checks?.status === 'failed' ? `${text}\n${checks.output}` : text, language)];
    }
    case 'document':
      return [documentCard(command.job, (await call('document', command)).document, language)];
    case 'checkpoints':
      return [checkpointsCard(command.job, await call('checkpoints', command), language)];
    case 'restore':
      return [statusCard(await call('restore', command), language)];
    case 'reply': {
      const job = await call('reply', command);
      if (gsdCommandIn(command.text)) return orderCards(job, asker);
      const { id, status, parkedUntil } = job;
      const added = remarkCard(words.added(id), id);
      return [
        status === 'waiting' && !parkedUntil
          ? { ...added, blocks: lines(words.stillWaits), buttons: [showButton(id)] }
          : added,
      ];
    }
    case 'resume':
    case 'update': {
      const { id } = await call(command.verb, command);
      const say = { resume: words.resumed, update: words.updating }[command.verb];
      return [remarkCard(say(id), id)];
    }
    case 'stop':
      return once(command.job, statusCard(await call('stop', command), language));
    case 'stop-which': {
      const active = await call('jobs', { active: true });
      const [job, ...others] = active.filter(({ id }) => command.jobs?.includes(id) ?? true);
      if (!job) return [remarkCard(words.nothingRunning)];
      if (others.length === 0 && job.requester === peerName(caller)) {
        return runCommand({ verb: 'stop', job: job.id }, asker);
      }
      return [jobsCard(words.stopWhich, [job, ...others], 'stop', language)];
    }
    case 'merge':
    case 'pr':
    case 'undo':
    case 'discard': {
      const { job, event } = await call(command.verb, command);
      return once(job.id, noticeCard(event, job, language));
    }
  }
}

export function startedCard(started: Started, language: Language): Card {
  return 'job' in started ? startCard(started.job) : choicesCard(started.choices, language);
}

async function askCards(
  { client, caller, language }: Asker,
  isWanted: (ask: { id: string; job: string | null }) => boolean,
): Promise<Card[]> {
  const { approvals, questions } = await client.call('overview', {}, caller);
  return [
    ...approvals.filter(isWanted).map((approval) => approvalCard(approval, language)),
    ...questions.filter(isWanted).map((question) => questionCard(question, language)),
  ].slice(0, SHOWN_ASKS);
}
