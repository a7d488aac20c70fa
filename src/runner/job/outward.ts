import { DeputyError } from '../../core/errors.ts';
import { describeAct, type NotedAct, type OutwardAct } from '../../core/outward.ts';
import type { Change } from './queue.ts';

/** A person is to read them all, on a phone. */
const MOST_WAITING = 20;
const LARGEST_ACT = 60_000;
const MOST_PACKAGES = 100;

type Outcome = Pick<NotedAct, 'number' | 'url' | 'problem'> & { state: 'noted' | 'sent' | 'failed' };

/** What a job's agent took from the world, and what it means to send there. */
export const outward = {
  fetched({ job: { usage } }: Change, { packages }: { packages: string[] }): void {
    usage.packages = [...new Set([...(usage.packages ?? []), ...packages])].slice(0, MOST_PACKAGES);
  },

  /** The same act again adds nothing. A later push to the same branch takes the earlier one's place in the order. */
  noted({ job, events }: Change, { act }: { act: OutwardAct }): void {
    const all = job.outward ?? [];
    const text = describeAct(act);
    const waiting = all.filter(({ state }) => state === 'noted');
    if (waiting.some((one) => describeAct(one.act) === text)) return;
    const earlier = waiting.find(
      (one) => act.kind === 'push' && one.act.kind === 'push' && one.act.branch === act.branch,
    );
    if (Buffer.byteLength(text) > LARGEST_ACT) throw new DeputyError('input', 'It is over 60 KB. Make it shorter.');
    if (!earlier && waiting.length >= MOST_WAITING) {
      throw new DeputyError('refused', `${MOST_WAITING} acts wait already. Put the rest into your report.`);
    }
    const next: NotedAct = { number: Math.max(0, ...all.map(({ number }) => number)) + 1, act, state: 'noted' };
    job.outward = earlier ? all.with(all.indexOf(earlier), next) : [...all, next];
    events.push({ type: 'outward.noted', number: next.number, act: text });
  },

  /** Stored before a command runs, so that no crash can have it run twice. */
  sending(change: Change, { number }: { number: number }): void {
    const noted = actNumbered(change, number);
    if (noted.state !== 'noted') throw new DeputyError('conflict', 'That has been sent already.');
    noted.state = 'sending';
  },

  /** `noted` again means that nothing went out. */
  tried(change: Change, { outcome, by }: { outcome: Outcome; by: string }): void {
    const { number, state, url, problem } = outcome;
    const noted = Object.assign(actNumbered(change, number), { state, url, problem });
    change.events.push({
      type: 'outward.tried',
      number,
      act: describeAct(noted.act),
      sent: state === 'sent',
      url,
      problem,
      by,
    });
  },
};

function actNumbered({ job }: Change, wanted: number): NotedAct {
  const found = job.outward?.find(({ number }) => number === wanted);
  if (found) return found;
  throw new DeputyError('not-found', `#${job.id} has no act ${wanted}.`);
}
