import type { JobContext } from '../../methods/context.ts';
import { readStanding } from '../../methods/gsd/standing.ts';
import type { Workflow } from '../../methods/workflows/workflow.ts';
import { currentOf, taskOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import { runAgentStep } from './agent-step.ts';
import { askUser } from './ask-step.ts';
import { catchUpWithOwner } from './catch-up-step.ts';
import { checkWork } from './check-step.ts';
import { type PanelNeeds, panelSteps } from './panel-steps.ts';
import { runSeatsStep, type SeatsNeeds } from './seats-step.ts';
import { handingBackSecrets } from './secrets-step.ts';
import type { Step } from './step.ts';

export type ContextNeeds = SeatsNeeds & PanelNeeds;

interface Running {
  step: Step;
  /** That of the job's task. */
  workflow: Workflow;
  signal: AbortSignal;
}

/** What a method sees of the job's current request. */
export function contextOf(
  needs: ContextNeeds,
  job: Job,
  { step, workflow, signal }: Running,
): JobContext & { hasChecked(): boolean } {
  const { store, jobs, settings, workspaces } = needs;
  const { words, method } = taskOf(job);
  const request = currentOf(job);
  const { options = {}, subject = { kind: 'job' } } = request.kind === 'review' ? request.method : method;
  let hasChecked = false;
  // An agent's step ends by saving its work, which a check that comes straight after need not do again.
  let justSaved = false;
  const agent: JobContext['agent'] = (name, agentStep) =>
    step(name, async (now) => {
      const text = await runAgentStep(needs, now, { ...agentStep, name, workflow }, signal);
      justSaved = true;
      return text;
    });

  return {
    ...panelSteps(needs, job, step, signal),
    request: store.vault.open(words),
    brief: method.brief ?? {},
    prepared: method.prepared ? store.vault.open(method.prepared) : '',
    options,
    subject,
    canBuild: !job.project.none && !job.workspace.start?.beneath,
    repairs: settings.lastGood().config.jobs.repairs,
    hasChecked: () => hasChecked,

    agent: handingBackSecrets(agent, step, workspaces),
    seats(name, seats) {
      justSaved = false;
      return step(
        name,
        (now) => runSeatsStep(needs, now, name, seats, signal),
        // A whole panel that failed is asked anew when the job is resumed.
        (results) => seats.length === 1 || results.some((result) => 'text' in result),
      );
    },
    check(name) {
      hasChecked = true;
      return step(name, (now) => checkWork(needs, now, signal, { justSaved }));
    },
    keep: (name) => step(name, async (now) => (await workspaces.save(now)).files.map(({ path }) => path)),
    catchUp: (name, ignored) => step(name, (now) => catchUpWithOwner(needs, now, ignored)),
    standing: (name) => step(name, (now) => readStanding(workspaces.of(now).clone)),
    ask: (name, question) => step(name, (now) => askUser(needs, now, name, question)),
    report: (name, text) =>
      step(name, async ({ id, run }) => {
        await jobs.apply(id, { type: 'report', run: run.number, text: await store.redact(text) });
      }),
  };
}
