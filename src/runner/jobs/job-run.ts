import { DeputyError } from '../../core/errors.ts';
import { isActive } from '../../core/job.ts';
import { buildChecked } from '../../methods/build.ts';
import type { JobContext } from '../../methods/context.ts';
import { readStanding } from '../../methods/gsd/standing.ts';
import { WORKFLOWS } from '../../methods/workflows/table.ts';
import { readPrompt } from '../../process/prompt.ts';
import { CATCH_UP, catchUpForOrder } from '../lasting/catch-up-step.ts';
import { withProgress } from '../lasting/progress.ts';
import type { Services } from '../services.ts';
import { runAgentStep } from '../steps/agent-step.ts';
import { askUser } from '../steps/ask-step.ts';
import { durableSteps, Retired, type Step } from '../steps/durable-step.ts';
import { panelSteps } from '../steps/panel-steps.ts';
import { runSeatsStep } from '../steps/seats-step.ts';
import { runTakeover } from '../steps/takeover-step.ts';
import { finishTurn } from '../steps/turn.ts';
import { checkWork, ensureWorkspace, prepareWorkspace, storeWork } from '../steps/work-steps.ts';
import { isOutOfSteps, type RunKey, type Steps } from './engine.ts';
import { runErrand } from './errand.ts';
import { cutJobShort, finishJob, JobEnd } from './job-end.ts';
import { JobSite } from './job-site.ts';

/** For a run that used up its steps without one wait, as the next would too. */
const TOO_MANY_STEPS = { status: 'failed', problem: 'It took more than 1,000 steps. Split the task up.' } as const;

/** The workflow of every job: the workspace, the method, then follow-ups for as long as they keep coming. */
export async function runJob(services: Services, key: RunKey, steps: Steps): Promise<void> {
  try {
    await runToEnd(services, key, steps);
  } catch (error) {
    if (!isOutOfSteps(error)) throw error;
    await (steps.lease > 1 ? queueAfresh(services, key) : cutJobShort(services, key, TOO_MANY_STEPS));
  }
}

/** Every wait uses up steps. A new run has none behind it, and finds the finished turns in the job's row. */
async function queueAfresh({ store }: Services, key: RunKey): Promise<void> {
  await store.jobs.update(key.job, ({ run, status }) =>
    run === key.run && isActive(status) ? { status: 'queued', run: run + 1, engineRun: null } : {},
  );
}

async function runToEnd(services: Services, key: RunKey, steps: Steps): Promise<void> {
  const step = withProgress(services, durableSteps(services, key, steps));
  try {
    await work(services, key, step, steps);
  } catch (error) {
    if (error instanceof Retired) return;
    // Anything else is the engine's own, such as the throw that puts a run to sleep.
    if (!(error instanceof JobEnd || error instanceof DeputyError)) throw error;
    const outcome = error instanceof JobEnd ? error.outcome : ({ status: 'failed', problem: error.message } as const);
    await steps.run('end', () => services.live.run(key, 'end', () => cutJobShort(services, key, outcome)));
  }
}

async function work(services: Services, key: RunKey, step: Step, steps: Steps): Promise<void> {
  const { store, settings, methods, redact } = services;
  // What decides the path of a replay is read inside a step, so that it is the same each time.
  const { method, methodDone, repairs, errand, takeover, conflict } = await step('prepare', async (job, signal) => {
    const found = methods.find(job.method);
    await prepareWorkspace(services, job, signal);
    return {
      errand: job.errand && { order: job.errand, method: methods.find(job.errand.method) },
      method: found,
      methodDone: job.methodDone,
      repairs: settings.lastGood().config.jobs.repairs,
      takeover: job.takeover,
      conflict: await catchUpForOrder(services, job.id),
    };
  });
  const job = await store.jobs.get(key.job);
  const workflow = WORKFLOWS[method.workflow];
  // An agent's step ends by storing its work, which a check that comes straight after need not do again.
  let justStored = false;
  const inClone: Step = (name, body) => {
    justStored = false;
    return step(name, async (now, signal) => {
      const ready = await ensureWorkspace(services, now, signal);
      return body(ready, signal).catch((error) => {
        // Whatever an agent makes of a clone that was deleted under it, the step is tried again in a new one.
        new JobSite(services, ready).assertClone();
        throw error;
      });
    });
  };
  const context: JobContext = {
    ...panelSteps(services, job, inClone),
    request: store.vault.open(job.request),
    brief: job.brief ?? {},
    enclosure: job.enclosure ? store.vault.open(job.enclosure) : '',
    repairs,
    keep: (name) => inClone(name, async (now) => (await storeWork(services, now)).files.map(({ path }) => path)),
    check(name) {
      const options = { justStored };
      return inClone(name, (now, signal) => checkWork(services, now, signal, options));
    },
    standing: (name) => inClone(name, async (now) => readStanding(new JobSite(services, now).workspace.clone)),
    seats: (name, seats) => inClone(name, (now, signal) => runSeatsStep(services, now, name, seats, signal)),
    ask: (name, question) => askUser(services, { step, steps }, name, question),
    report: (name, text) => step(name, async ({ id }) => finishTurn(services, id, name, await redact(text))),
    async agent(name, agentStep) {
      for (let attempt = 0; ; attempt++) {
        const result = await inClone(`${name}#${attempt}`, async (now, signal) => {
          if (now.parkedUntil) await store.jobs.update(now.id, () => ({ parkedUntil: null }));
          return runAgentStep(services, now.id, name, agentStep, signal);
        });
        justStored = true;
        if ('text' in result) return result.text;
        await steps.sleepUntil(`${name}#${attempt}/parked`, result.parkedUntil);
      }
    },
  };

  const followUp = (round: number): Promise<void> => {
    const name = `follow-up-${key.run}-${round}`;
    const { instructions } = method;
    return (
      workflow.followUp?.(context, instructions, name) ?? buildChecked(context, name, { prompt: '', instructions })
    );
  };
  if (takeover) await inClone('takeover', (now, signal) => runTakeover(services, now, signal));
  if (conflict) await context.agent(CATCH_UP, { prompt: readPrompt('conflict', { ref: conflict }), instructions: '' });
  if (takeover === 'then-check') await context.check('takeover/check');
  else if (errand) await runErrand(context, errand.order, errand.method, store.vault.open(errand.order.request));
  else await (methodDone ? followUp(0) : workflow.run(context, method.instructions));
  for (let round = 1; !(await step(`finish-${round}`, () => finishJob(services, key))); round++) await followUp(round);
}
