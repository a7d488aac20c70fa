import type { Command } from '../commands/command.ts';
import { isActive, type JobView } from '../core/job.ts';
import type { Route } from '../core/route.ts';
import { jobCommand } from './command.ts';
import { doubleCheckOf } from './double-check.ts';
import { mayContinue } from './follow-up.ts';
import { gsdCommandIn } from './gsd-command.ts';
import { asksToBuild } from './plan-reference.ts';
import { pullRequestIntent } from './pull-request.ts';
import { phraseOf, type ShortReply, shortReplyOf } from './short-replies.ts';

export interface Message {
  text: string;
  /** It replies to another message, or carries a file. Only the assistant can see those. */
  hasContext: boolean;
  /** The router's verdict; null for someone who may not start a job. */
  route: Route | null;
}

/** An approval or a question. `pressOnly` is one that a word must not allow: L4, or lifting the sandbox. */
export type Asked = { id: string; job: string | null } & (
  | { kind: 'approval'; pressOnly: boolean }
  | { kind: 'question'; options: string[] }
);

/** One person in one conversation. Times are epoch milliseconds. */
export interface Situation {
  now: number;
  /** What waits for them, and whose card they have been shown here. */
  waiting: (Asked & { shownAt: number })[];
  /** Their own jobs from here, newest first. */
  jobs: Pick<JobView, 'id' | 'status' | 'createdAt' | 'pullRequest' | 'proposal'>[];
  /** Our card that the message replies to. `job` is null unless they may steer it; `plan` is what that job has saved. */
  card?: { job: string | null; ask?: Asked & { open: boolean }; plan?: { path: string; project: string } };
  /** The names of the projects that they were offered for a task. */
  choosing?: { names: string[]; shownAt: number };
  /** When they last spoke to the assistant; 0 if never. */
  chattedAt: number;
}

const MINUTE = 60_000;
/** For so long a card is still on the user's mind. */
const FRESH_MS = 30 * MINUTE;
const OVERRIDE_MS = 10 * MINUTE;
const STATUS_MS = 24 * 60 * MINUTE;
/** An answer often sounds like a task, so beside an open question a new job must be this evident. */
const EVIDENT_JOB = 0.85;

/** What a message asks of Deputy. Null leaves it to the assistant, which is the answer whenever in doubt. */
export function intentOf(message: Message, situation: Situation): Command | null {
  const text = message.text.trim();
  if (gsdCommandIn(text)) {
    const job = situation.card?.job;
    return job ? { verb: 'reply', job, text } : { verb: 'start', task: text };
  }
  if (!text || /^\/[\w:-]+(?:[@\s]|$)/.test(text)) return null;
  const short = shortReplyOf(text);
  const forPullRequest = message.route && pullRequestIntent(text, situation.jobs, situation.card?.job);
  if (forPullRequest && (situation.card || !message.hasContext)) return forPullRequest;
  if (situation.card) return replyToCard(text, short, situation.card, situation);
  const choice = chosenProject(text, short, situation);
  if (choice) return choice;
  if (short?.kind === 'status' || short?.kind === 'stop') return control(short, situation);
  if (message.hasContext) return null;
  return (
    plainAnswer(text, short, situation) ??
    override(short, situation) ??
    doubleCheck(text, situation) ??
    freeAnswer(message, short, situation) ??
    newJob(message, situation)
  );
}

function replyToCard(
  text: string,
  short: ShortReply | undefined,
  { job, ask: own, plan }: NonNullable<Situation['card']>,
  { waiting }: Situation,
): Command | null {
  const ask = own?.open ? own : waiting.find((one) => one.job === job && one.kind === 'question' && !own);
  if (short?.kind === 'status' || short?.kind === 'stop') {
    if (short.job ?? job) return jobCommand(short.kind, short.job ?? job ?? '') ?? null;
  }
  if (ask?.kind === 'question') return { verb: 'answer', id: ask.id, text };
  // A late answer goes through too, so that it is told what became of the ask.
  const answer = own && answerTo(own, text, short);
  if (answer) return answer;
  // A planning job cannot build, so this is no follow-up to it.
  if (plan && !own && asksToBuild(text)) {
    return { verb: 'start', task: `${text} (${plan.path})`, project: plan.project, method: 'full' };
  }
  if (!job || (ask && isQuestion(text)) || (short && ['yes', 'no', 'thanks', 'number'].includes(short.kind)))
    return null;
  if (short?.kind === 'tier') return { verb: 'method', job, method: short.tier };
  return jobCommand(phraseOf(text), job) ?? doubleCheckOf(text, job) ?? { verb: 'reply', job, text };
}

/** A yes, a no, a number or an option's own words. */
function answerTo(ask: Asked, text: string, short: ShortReply | undefined): Command | undefined {
  const { id } = ask;
  if (ask.kind === 'question') {
    const isOption = ask.options.some((option) => phraseOf(option) === phraseOf(text));
    const isPlain = short && ['yes', 'no', 'no-because', 'number'].includes(short.kind);
    return isOption || isPlain ? { verb: 'answer', id, text } : undefined;
  }
  if (short?.kind === 'yes') return ask.pressOnly ? pressNeeded(id) : { verb: 'approve', id, forJob: false };
  if (short?.kind === 'no') return { verb: 'deny', id };
  return short?.kind === 'no-because' ? { verb: 'deny', id, reason: text } : undefined;
}

function plainAnswer(text: string, short: ShortReply | undefined, situation: Situation): Command | undefined {
  const answered = situation.waiting.filter((ask) => answerTo(ask, text, short));
  const [ask, ...others] = answered;
  // A sentence is only an answer while nothing has come between; "no, make it Tuesday" may be for the assistant.
  const isMeant = ({ shownAt }: { shownAt: number }): boolean =>
    short?.kind === 'no-because' ? isLatest(shownAt, situation) : isCurrent(shownAt, situation);
  if (!ask || !answered.some(isMeant)) return undefined;
  if (others.length > 0) return { verb: 'approvals', ids: answered.map(({ id }) => id), because: 'several' };
  const answer = answerTo(ask, text, short);
  // The assistant has spoken since, so this yes may be for it. That must not allow a risky action.
  return answer?.verb === 'approve' && !isLatest(ask.shownAt, situation) ? pressNeeded(ask.id) : answer;
}

function freeAnswer(
  { text, route }: Message,
  short: ShortReply | undefined,
  situation: Situation,
): Command | undefined {
  const [ask, ...others] = situation.waiting.filter(({ kind }) => kind === 'question');
  if (ask?.kind !== 'question' || others.length > 0 || short?.kind === 'thanks' || isQuestion(text)) return undefined;
  if (!isLatest(ask.shownAt, situation) || situation.now - ask.shownAt > FRESH_MS) return undefined;
  const namesOption = ask.options.some(
    (option) => option.length > 3 && text.toLowerCase().includes(option.toLowerCase()),
  );
  const isNewJob = route && route.route !== 'chat' && route.score >= EVIDENT_JOB && !namesOption;
  return isNewJob ? undefined : { verb: 'answer', id: ask.id, text };
}

function chosenProject(text: string, short: ShortReply | undefined, situation: Situation): Command | undefined {
  const { choosing, waiting } = situation;
  if (!choosing || !isCurrent(choosing.shownAt, situation)) return undefined;
  if (short?.kind === 'number') {
    const isNewest = waiting.every(({ kind, shownAt }) => kind === 'approval' || shownAt < choosing.shownAt);
    return isNewest && choosing.names[short.number - 1] ? { verb: 'choose', project: `${short.number}` } : undefined;
  }
  const project = choosing.names.find((name) => phraseOf(name) === phraseOf(text));
  return project ? { verb: 'choose', project } : undefined;
}

function control({ kind, job }: { kind: 'status' | 'stop'; job?: string }, { jobs, now }: Situation): Command | null {
  if (job) return jobs.some(({ id }) => id === job) ? { verb: kind === 'stop' ? kind : 'show', job } : null;
  const active = jobs.filter(({ status }) => isActive(status)).map(({ id }) => id);
  const [only, another] = active;
  if (another) return kind === 'stop' ? { verb: 'stop-which', jobs: active } : { verb: 'overview' };
  if (only) return { verb: kind === 'stop' ? kind : 'show', job: only };
  const [last] = jobs;
  return kind === 'status' && last && now - Date.parse(last.createdAt) < STATUS_MS
    ? { verb: 'show', job: last.id }
    : null;
}

function override(short: ShortReply | undefined, situation: Situation): Command | undefined {
  const [job] = situation.jobs;
  if (short?.kind !== 'tier' || !job) return undefined;
  const startedAt = Date.parse(job.createdAt);
  const answersStartCard = isLatest(startedAt, situation) && situation.now - startedAt < OVERRIDE_MS;
  return answersStartCard ? { verb: 'method', job: job.id, method: short.tier } : undefined;
}

function doubleCheck(text: string, { jobs: [last], now }: Situation): Command | undefined {
  return last && doubleCheckOf(text, now - Date.parse(last.createdAt) < STATUS_MS ? last.id : undefined);
}

function newJob({ text, route }: Message, { jobs, now }: Situation): Command | null {
  if (!route || route.route === 'chat') return null;
  const atHand = jobs.filter(({ status, createdAt }) => isActive(status) || now - Date.parse(createdAt) < FRESH_MS);
  // The assistant can tell whether it is more for that job, and has a tool for either.
  return atHand.some((job) => mayContinue(text, job)) ? null : { verb: 'start', task: text };
}

function pressNeeded(id: string): Command {
  return { verb: 'approvals', ids: [id], because: 'press-needed' };
}

/** The user has not turned to the assistant since. */
function isLatest(shownAt: number, { chattedAt }: Situation): boolean {
  return shownAt >= chattedAt;
}

function isCurrent(shownAt: number, situation: Situation): boolean {
  return isLatest(shownAt, situation) || situation.now - shownAt < FRESH_MS;
}

function isQuestion(text: string): boolean {
  return /[?？吗]$/.test(text.trim());
}
