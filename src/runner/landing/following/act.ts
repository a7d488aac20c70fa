import { MOST_ROUNDS, type PullRequestNews } from '../../../core/pull-request.ts';
import { count, oneLine } from '../../../core/text.ts';
import type { PullRequest } from '../../../forge/forge.ts';
import type { Hosting } from '../../../forge/hosting.ts';
import { commentsForAgent, failuresForAgent, marked, type Unseen } from '../../../forge/news.ts';
import { readPrompt } from '../../../process/prompt.ts';
import { mergeTrees } from '../../../workspace/three-way.ts';
import { headOf, taskOf } from '../../job/parts.ts';
import { isFinished } from '../../job/proposal.ts';
import type { Job, NewRequest } from '../../job/state.ts';
import type { PushNeeds } from '../push.ts';
import { type Base, fetchBase, gitOf, offerCommit, takeIn } from '../remote-commits.ts';
import type { Followed } from './watch.ts';

const SHOWN_REMARKS = 5;

interface Found {
  pull: PullRequest;
  unseen: Unseen;
  /** The job or its base has moved since this was last tried. */
  mayConflict: boolean;
}

/** Tells the user what is new on a pull request, and makes one follow-up of all that needs the agent. */
export async function actOn(needs: PushNeeds, job: Followed, hosting: Hosting, found: Found): Promise<void> {
  const { jobs, store, busy } = needs;
  const { id, proposal } = job;
  const { pull, unseen, mayConflict } = found;
  const isNew = (key: string): boolean => !proposal.seen.includes(key);
  // The API may lag behind a push, and then its CI is that of an older commit.
  const tip = pull.head === proposal.pushed ? pull.head : await hosting.fork.fetch(`refs/heads/${pull.branch}`);
  if (tip && tip !== pull.head) return;
  const theirs = tip !== proposal.pushed && isNew(`commit ${tip}`) ? tip : undefined;
  const base = mayConflict || theirs ? await fetchBase(hosting, pull.base) : undefined;
  const conflictIn = async (one: Job): Promise<Base | undefined> =>
    base &&
    mayConflict &&
    isNew(`base ${base.tip}`) &&
    'conflicts' in (await mergeTrees(gitOf(needs, one), base.tip, headOf(one)))
      ? base
      : undefined;

  const { failed, failsOnBase, requests, remarks } = unseen;
  const hasWork = failed.length + requests.length > 0 || (await conflictIn(job)) !== undefined;
  const held = !hasWork
    ? undefined
    : !isFinished(job)
      ? 'unfinished'
      : proposal.rounds >= MOST_ROUNDS
        ? 'rounds'
        : undefined;
  // What is held back stays unseen, and is dealt with once a person has let the job go on.
  const heldKeys = held && isNew(`held ${job.run.number}`) ? [`held ${job.run.number}`] : [];
  const told = [...failsOnBase, ...remarks].map(({ key }) => key);
  if (!theirs && told.length + heldKeys.length === 0 && (held || !hasWork)) return;
  const prompts = held ? [] : await promptsFor(hosting, unseen);

  await busy.with(id, async (now) => {
    if (now.run.number !== job.run.number || now.proposal?.pushed !== proposal.pushed) return;
    const commits = theirs !== undefined && !(await gitOf(needs, now).isAncestor(theirs, headOf(now)));
    const isTakenIn = !theirs || !base || (await takeIn(needs, now, proposal, theirs, base));
    const mayWork = !held && isFinished(now) && proposal.rounds < MOST_ROUNDS;
    if (!isTakenIn && mayWork) prompts.unshift(readPrompt('pull-request/pushed', { commit: theirs }));
    const moved = await jobs.get(id);
    const conflict = await conflictIn(moved);
    if (conflict && mayWork) {
      await offerCommit(needs, moved, conflict, conflict.tip);
      prompts.unshift(readPrompt('conflict', { ref: conflict.tip }));
    }

    const dealtWith = mayWork ? [...failed, ...requests, ...(conflict ? [{ key: `base ${conflict.tip}` }] : [])] : [];
    const keys = [...told, ...heldKeys, ...dealtWith.map(({ key }) => key), ...(theirs ? [`commit ${theirs}`] : [])];
    const news = await store.redact({
      ...newsOf(unseen),
      conflicts: Boolean(conflict) || !isTakenIn,
      commits,
      held,
    } as const);
    const request = prompts.length > 0 ? followUpOf(needs, job, news, prompts) : undefined;
    if (commits || request || told.length + heldKeys.length > 0)
      await jobs.apply(id, { type: 'heard', keys, news, request });
  });
}

async function promptsFor({ forge }: Hosting, { failed, requests }: Unseen): Promise<string[]> {
  const parts = { failed: await failuresForAgent(forge, failed), comments: commentsForAgent(requests) };
  return Object.entries(parts).flatMap(([name, data]) =>
    data.length > 0 ? readPrompt(`pull-request/${name}`, { data: marked(data) }) : [],
  );
}

function newsOf({ failed, failsOnBase, requests, remarks }: Unseen): Omit<PullRequestNews, 'conflicts' | 'commits'> {
  const nameOf = ({ name }: { name: string }): string => oneLine(name, 80);
  return {
    failed: failed.map(nameOf),
    failsOnBase: failsOnBase.map(nameOf),
    comments: requests.length,
    remarks: remarks
      .slice(-SHOWN_REMARKS)
      .map(({ author, body, canWrite }) => ({ author, canWrite, text: oneLine(body, 300) })),
  };
}

function followUpOf({ store }: PushNeeds, job: Followed, news: PullRequestNews, prompts: string[]): NewRequest {
  const causes = [
    news.conflicts && 'a conflict',
    news.failed.length > 0 && `failed CI (${news.failed.join(', ')})`,
    news.comments > 0 && count(news.comments, 'review comment'),
  ];
  return {
    kind: 'follow-up',
    from: { ...taskOf(job).from, name: job.proposal.from.host },
    text: `On the pull request: ${causes.filter(Boolean).join(', ')}.`,
    words: store.vault.seal(prompts.join('\n\n')),
  };
}
