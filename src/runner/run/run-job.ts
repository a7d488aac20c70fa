import { DeputyError } from '../../core/errors.ts';
import { buildChecked, repairChecked } from '../../methods/build.ts';
import type { JobContext } from '../../methods/context.ts';
import type { Method, Methods } from '../../methods/method.ts';
import { WORKFLOWS } from '../../methods/workflows/table.ts';
import { readPrompt } from '../../process/prompt.ts';
import { currentOf, openRequests, taskOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { Evidence } from '../oversight/evidence.ts';
import { takeBestAttempt } from './attempts-step.ts';
import { checkWork } from './check-step.ts';
import { type ContextNeeds, contextOf } from './context.ts';
import { carryChanges } from './earlier-jobs.ts';
import { afterEnd, cutJobShort, type EndingNeeds } from './ending.ts';
import { watchingProgress } from './progress.ts';
import { failure, JobEnd, RunOver, type Step, type StepNeeds, stepsOf, storeResult } from './step.ts';
import { runTakeover } from './takeover-step.ts';
import { missedUpdate } from './update.ts';

export interface RunNeeds extends StepNeeds, ContextNeeds, EndingNeeds {
  evidence: Evidence;
  methods: Methods;
}

const FOLLOW_UP = 'follow-up';
const never = (): boolean => false;

/** One run: takes the job's requests in turn, until it ends, waits, or is taken from this run. */
export async function runJob(needs: RunNeeds, claimed: Job, signal: AbortSignal): Promise<void> {
  const { jobs, sandboxes } = needs;
  const run = claimed.run.number;
  try {
    let job = claimed;
    while (job.run.number === run && job.run.state === 'running') {
      await runRequest(needs, job, signal);
      const shortfall = await missedUpdate(needs, job.id);
      // Nothing of a job may be left running once its end is announced.
      const now = await jobs.get(job.id);
      if (openRequests(now).length === 1) {
        await sandboxes.close(job);
        await needs.workspaces.dropEmptyBranch(now);
      }
      job = await jobs.apply(job.id, { type: 'finish', run, shortfall });
    }
    await afterEnd(needs, job);
  } catch (error) {
    if (error instanceof RunOver || signal.aborted) return;
    const end = error instanceof DeputyError ? failure(error.message) : error;
    if (!(end instanceof JobEnd)) throw error;
    const job = await jobs.get(claimed.id);
    if (job.run.number === run) await cutJobShort(needs, job, end.outcome);
  } finally {
    await sandboxes.close(claimed);
  }
}

async function runRequest(needs: RunNeeds, running: Job, signal: AbortSignal): Promise<void> {
  const step = stepsOf(needs, running, signal);
  const job = await step('prepare', (ready) => ready, never);
  const request = currentOf(job);
  const method = needs.methods.find(taskOf(job).method.name);
  const workflow = WORKFLOWS[method.workflow];
  const context = contextOf(needs, job, { step, workflow, signal });

  await watchingProgress(needs, job, workflow, async () => {
    if (request.kind === 'takeover') {
      await step('takeover', (now) => runTakeover(needs, now, workflow, signal));
      // Unfinished work goes on, and is checked in its turn.
      if (openRequests(await needs.jobs.get(job.id)).length === 1) await context.check('takeover/check');
    } else if (request.kind === 'check') {
      await step('check', (now) => checkWork(needs, now, signal, { afresh: true }));
    } else if (request.kind === 'review') {
      await review(context, needs.methods.find(request.method.name), needs.store.vault.open(request.words));
    } else if (request.kind === 'carry') {
      await carry(needs, context, step, method);
    } else if (request.kind === 'task') {
      // A change of method starts the task over, without the attempts.
      const isTried = job.attempts !== undefined && request.steps === 1;
      const isDone = isTried && (await takeBestAttempt(needs, job, { step, context, signal }));
      if (!isDone) await workflow.run(context, method.instructions);
    } else {
      const { instructions } = method;
      await (workflow.followUp?.(context, instructions, FOLLOW_UP) ??
        buildChecked(context, FOLLOW_UP, { prompt: '', instructions }));
    }
    if (context.hasChecked()) await checkIfChanged(needs, job, step, signal);
  });
}

/** A person may have changed the files since the request's checks ran, and the verdict must be of what is there. */
async function checkIfChanged(needs: RunNeeds, { id }: Job, step: Step, signal: AbortSignal): Promise<void> {
  const { checks, work } = (await needs.jobs.get(id)).workspace;
  if (!checks && work?.files.length) await step('last-check', (job) => checkWork(needs, job, signal), never);
}

/** The agent is called only if the earlier job's change conflicts with this one's work, or breaks it. */
async function carry(needs: RunNeeds, job: JobContext, step: Step, { instructions }: Method): Promise<void> {
  const ref = await step('carry', (now) => carryChanges(needs, now));
  if (ref) {
    await job.agent('conflict', { prompt: readPrompt('conflict', { ref }), instructions });
    await step('carried', async (now) => {
      if (!(await carryChanges(needs, now))) return;
      await storeResult(needs.store, now, 'carried', null);
      throw failure(`The agent did not merge in ${ref}, the change to an earlier job. Reply to have it try again.`);
    });
  }
  await repairChecked(job, 'carry', { prompt: '', instructions });
}

/** If a review cannot be done, the job says so and keeps its own verdict: the work is no worse for it. */
async function review(job: JobContext, method: Method, words: string): Promise<void> {
  const request = readPrompt('seats/of-job', { request: job.request, words });
  try {
    await WORKFLOWS[method.workflow].run({ ...job, request }, method.instructions);
  } catch (error) {
    if (!(error instanceof DeputyError)) throw error;
    const files = { md: `${error.message}\n` };
    await job.save('failed', { name: `${method.name}-failed`, files, facts: error.message.split('\n'), summary: '' });
  }
}
