import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { newJob, request, START, task, workOn } from '../../../e2e/rig/job-model.ts';
import { DeputyError } from '../../core/errors.ts';
import { currentOf, isEnded, openRequests, unheardFollowUps } from './parts.ts';
import { firstState, transition } from './transition.ts';
import { plainView } from './view.ts';

const resumption = (kind) => ({ request: request(kind, ''), isPerson: true, moreUsd: 5 });
const isRunning = ({ run }) => run.state === 'running';
const isDue = ({ run }) => run.state === 'queued' || (run.state === 'waiting' && run.until !== null);
const canLand = (job) => isEnded(job) && job.workspace.start && !job.landing;

/** Each gives a command, or nothing where no runner would send it. People may send theirs at any time. */
const MOVES = {
  reply: () => ({ type: 'followUp', request: request('follow-up') }),
  review: (job) => openRequests(job).length === 0 && { type: 'review', request: request('review', '', { method: {} }) },
  addTask: (job) => job.takesTasks && { type: 'addTask', request: task() },
  resume: () => ({ type: 'resume', ...resumption('follow-up') }),
  handOver: (job) => ({ type: 'handOver', agent: `${job.agent.name}+`, ...resumption('follow-up') }),
  changeMethod: (job) => ({ type: 'changeMethod', method: { name: `m${job.run.number}` }, by: 'me' }),
  takeOver: () => ({ type: 'takeOver', ...resumption('takeover') }),
  stop: () => ({ type: 'stop' }),
  answer: () => ({ type: 'answered' }),
  merge: (job) => canLand(job) && { type: 'merged', commit: 'M' },
  undo: (job) => isEnded(job) && job.landing?.state !== 'discarded' && { type: 'undone', commit: 'U' },
  restore: (job) => canLand(job) && { type: 'restored', request: request('restore'), checkpoint: 1 },
  discard: (job) => canLand(job) && job.run.number > 20 && { type: 'discarded' },

  claim: (job) => isDue(job) && { type: 'claim', run: job.run.number, machine: 'here' },
  base: (job) => isRunning(job) && { type: 'based', start: START },
  turn: (job) => isRunning(job) && turnOf(job),
  say: (job) => isRunning(job) && { type: 'turnEnded', run: job.run.number, workedMs: 1, text: 'Done.' },
  save: (job) => ({ type: 'saved', work: workOn(`c${job.run.number}`, 'a.js') }),
  finish: (job) => isRunning(job) && !isUnheard(currentOf(job)) && { type: 'finish', run: job.run.number },
  fail: (job) => isRunning(job) && { type: 'cutShort', run: job.run.number, outcome: { status: 'failed' } },
  park: (job) => ({ type: 'wait', run: job.run.number, wait: { cause: 'limit', until: '2030-01-01', standIns: [] } }),
  ask: (job) => ({ type: 'wait', run: job.run.number, wait: { cause: 'person', until: null } }),
  finishStop: ({ run }) =>
    run.state === 'stopping' && { type: 'cutShort', run: run.number, outcome: { status: 'stopped' } },

  crash: () => ({ type: 'recover', tell: true }),
  lapseLease: (job) => isRunning(job) && { type: 'claim', run: job.run.number, machine: `${job.machine}+` },
  deleteClone: () => ({ type: 'cloneGone' }),
  zombieFinish: ({ run }) => ({ type: 'finish', run: run.number - 1 }),
  zombieTurn: (job) => ({ ...turnOf(job), run: job.run.number - 1 }),
};

const isUnheard = ({ kind, heard }) => kind === 'follow-up' && !heard;

function turnOf(job) {
  const followUps = unheardFollowUps(job).map(({ number }) => number);
  return { type: 'turnBegun', run: job.run.number, step: 'build', followUps };
}

/** Applies the move as the writer would, through JSON, and checks all that must hold between the two states. */
function move(before, name, now) {
  const command = MOVES[name](before);
  const untouched = JSON.stringify(before);
  let next = { job: before, events: [] };
  try {
    if (command) next = transition(before, command, now);
  } catch (error) {
    if (!(error instanceof DeputyError)) throw error;
  }
  const job = JSON.parse(JSON.stringify(next.job));
  const current = currentOf(job);
  const hasEnded = next.events.some(({ type }) => type === 'job.ended');
  const broken = Object.entries({
    'it is pure': JSON.stringify(before) === untouched,
    'an ended job has a result, an active one an open request': isEnded(job)
      ? current.result
      : current.state === 'open',
    'an end is announced': isEnded(before) || !isEnded(job) || hasEnded,
    'a run that is over changes nothing': !name.startsWith('zombie') || JSON.stringify(job) === untouched,
    'run numbers never fall': job.run.number >= before.run.number,
    'no duration is negative': plainView(job, now).durationMs >= 0,
    'nothing that has landed is at work': isEnded(job) || !job.landing,
    'a result never changes': before.requests.every(
      ({ result }, at) => !result || JSON.stringify(result) === JSON.stringify(job.requests[at].result),
    ),
    'a follow-up is heard before it ends':
      name === 'addTask' ||
      unheardFollowUps(before).every(({ steps }) =>
        job.requests.some((one) => one.steps === steps && (one.heard || one.state === 'open')),
      ),
  }).filter(([, holds]) => !holds);
  if (broken.length > 0) throw new Error(`After ${name}, it is not so that ${broken[0][0]}.`);
  return job;
}

test('any sequence of commands and crashes keeps the invariants, and leaves no job with nothing to run it', async () => {
  const moves = fc.array(fc.tuple(fc.constantFrom(...Object.keys(MOVES)), fc.integer({ min: -5000, max: 5000 })), {
    size: 'large',
    maxLength: 80,
  });
  const holds = fc.property(fc.boolean(), moves, (takesTasks, sequence) => {
    let now = Date.parse('2029-01-01');
    let { job } = firstState('1', newJob({ takesTasks }), now);
    for (const [name, ms] of sequence) {
      now += ms;
      job = move(job, name, now);
    }
    // From here on, only runners act, and a person answers what is asked.
    for (let rounds = 0; !isEnded(job) && rounds < 100; rounds++) {
      for (const name of ['finishStop', 'answer', 'claim', 'turn', 'say', 'finish']) job = move(job, name, now);
    }
    expect(isEnded(job)).toBe(true);
  });
  await fc.assert(holds, { seed: 15, numRuns: 500 });
});
