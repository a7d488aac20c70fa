import type { Command } from '../commands/command.ts';
import type { JobView } from '../core/job.ts';
import { isSameRepository, type Repository, repositoryAt } from '../core/repository.ts';
import { phraseOf } from './short-replies.ts';

/** An issue or a pull request that a task names. Without `repository`, it is the project's own. */
export interface Reference {
  repository?: Repository;
  number: number;
  isPullRequest: boolean;
  /** It is what the task is about, and not something to look at along the way. */
  isSubject: boolean;
}

const LINK =
  /(https?:\/\/[\w.:-]{1,260}(?:\/[\w.-]{1,100}){2,8}?)(?:\/-)?\/(issues|work_items|pulls?|merge_requests)\/(\d{1,9})\b[!-~]*/;
const NAMED = /\b(issue|pr|mr|pull request|merge request) ?[#!]?(\d{1,9})\b(?![.-]\w)/i;
const SETTLES =
  /(?:\b(?:fix|close|resolve|solve|implement|do|address|finish|update|work on)(?:e?s)?|修复|修一下|解决|实现|处理)(?: the| this)?[\s:：<(]*$/i;
const ONLY_POINTS =
  /\b(?:like|see|similar|related|part of|unlike|after|around|as in|from|about|explain|summari[sz]e)\b|参考|类似|解释/i;
const NEGATES = /\b(?:not|never|dont)\b|n['’]t\b|不要|别/i;
const THE_PULL_REQUEST =
  /\b(?:the|that|this|my|your) (?:pr|mr|pull request|merge request)\b|(?:这个|那个)\s*(?:pr|mr)/i;
const NEEDS_WORK = /\b(?:fix|address|resolve|settle|rebase|update)\b|修|解决|处理/i;
const KEEP_GREEN = /^(?:please )?keep (?:it|the (?:pr|mr|pull request)) green$|^保持绿色$/;

export function referenceIn(task: string): Reference | undefined {
  const link = LINK.exec(task);
  const found = link ?? NAMED.exec(task);
  if (!found) return undefined;
  const [kind = '', number] = found.slice(-2);
  const [before, after] = [task.slice(0, found.index), task.slice(found.index + found[0].length)];
  const lead = before.slice(-30);
  const isBare = before.trim().split(/\s+/).length <= 6 && after.length < 200 && !after.includes('?');
  return {
    repository: link ? repositoryAt(link[1] ?? '') : undefined,
    number: Number(number),
    isPullRequest: !/^(?:issue|work)/i.test(kind),
    isSubject: !NEGATES.test(lead) && (SETTLES.test(lead) || (isBare && !ONLY_POINTS.test(before))),
  };
}

type WithPullRequest = Pick<JobView, 'id' | 'pullRequest' | 'proposal'>;

/** The job whose open pull request the words are about, if there is no doubt. */
export function holderOf<Job extends WithPullRequest>(text: string, jobs: Job[]): Job | undefined {
  const open = jobs.filter(({ proposal }) => proposal?.state === 'open');
  const named = referenceIn(text);
  const isNamed = ({ pullRequest, proposal }: Job): boolean =>
    proposal?.number === named?.number &&
    (!named?.repository || isSameRepository(named.repository, referenceIn(pullRequest ?? '')?.repository));
  const meant = named
    ? open.filter((job) => named.isSubject && isNamed(job))
    : THE_PULL_REQUEST.test(text) && NEEDS_WORK.test(text)
      ? open
      : [];
  return meant.length === 1 ? meant[0] : undefined;
}

/** What a message asks about a pull request. `card` is the job whose card it replies to. */
export function pullRequestIntent(text: string, jobs: WithPullRequest[], card?: string | null): Command | undefined {
  if (KEEP_GREEN.test(phraseOf(text))) {
    const job = card ?? holderOf('fix the pr', jobs)?.id;
    return job ? { verb: 'green', job } : undefined;
  }
  const holder = card === undefined && NEEDS_WORK.test(text) && !/[?？]$/.test(text) ? holderOf(text, jobs) : undefined;
  return holder && { verb: 'reply', job: holder.id, text };
}
