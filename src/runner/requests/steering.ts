import type { Agent } from '../../core/agent.ts';
import { DeputyError } from '../../core/errors.ts';
import { namesOf } from '../../core/files.ts';
import { type Caller, peerName } from '../../core/job.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import { WORKFLOWS } from '../../methods/workflows/table.ts';
import { readPrompt } from '../../process/prompt.ts';
import { saveFiles } from '../../store/job-files.ts';
import { resultOf, taskOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import type { Resumption } from '../job/steering.ts';
import type { Command } from '../job/transition.ts';
import { assertAdmitted, messageFrom } from './asked.ts';
import { readFiles } from './files.ts';
import { type MethodNeeds, settleMethod } from './method-choice.ts';

// Each of these does the slow checks, and returns the one command that changes the job. So a refusal changes nothing.

type Needs = Pick<MethodNeeds, 'store' | 'settings'>;

/** With `brought`, it takes along the files that are named there and those of the caller's message. */
export async function followUp(
  needs: Needs & { paths: DeputyPaths },
  text: string,
  caller: Caller,
  brought?: { job: string; files?: string[] },
): Promise<Command> {
  const { store, settings } = needs;
  assertAdmitted(settings, caller);
  const uploads = brought ? await readFiles(needs, brought.files ?? [], caller) : [];
  if (brought) await saveFiles(store, brought.job, uploads);
  const request = { ...(await messageFrom(store, caller, text)), files: namesOf(uploads) };
  return { type: 'followUp', request: { kind: 'follow-up', ...request } };
}

export async function resume(needs: Needs, job: Job, caller: Caller): Promise<Command> {
  return { type: 'resume', ...(await resumption(needs, 'follow-up', shortfallPrompt(job), caller)) };
}

/** Opens the job's session in a live terminal. Once it is handed back, unfinished work goes on, and all is checked. */
export async function takeOver(needs: Needs, caller: Caller): Promise<Command> {
  return { type: 'takeOver', ...(await resumption(needs, 'takeover', '', caller)) };
}

/** Another agent gets the clone as it is, and a brief in place of the session. */
export async function handOver(
  needs: MethodNeeds & { agent(name: string): Agent },
  job: Job,
  agent: string,
  caller: Caller,
): Promise<Command> {
  const goingOn = await resumption(needs, 'follow-up', shortfallPrompt(job), caller);
  const next = needs.agent(agent);
  const { text, method } = taskOf(job);
  await settleMethod(needs, needs.methods.find(method.name), { task: text, project: job.project, agent }, caller);
  const { state, detail } = await next.status(needs.settings.current().env);
  if (state !== 'ready') throw new DeputyError('unavailable', `#${job.id} stays with ${job.agent.name}. ${detail}`);
  return { type: 'handOver', agent, ...goingOn };
}

export async function changeMethod(needs: MethodNeeds, job: Job, name: string, caller: Caller): Promise<Command> {
  const asked = needs.methods.find(name);
  assertAdmitted(needs.settings, caller);
  const { id, project } = job;
  const { text, method } = taskOf(job);
  const workflow = WORKFLOWS[asked.workflow];
  if (job.takesTasks || workflow.takesTasks) {
    const fix = `Stop #${id}, and send the task again with --method ${asked.name}.`;
    throw new DeputyError('conflict', `GSD has a session of its own, which no job moves into or out of. ${fix}`);
  }
  if (project.none || method.subject || workflow.looksAt) {
    throw new DeputyError('conflict', `#${id} cannot change from ${method.name} to ${asked.name}. Start a new job.`);
  }
  const settled = await settleMethod(needs, asked, { task: text, project, agent: job.agent.name }, caller);
  return { type: 'changeMethod', method: { ...settled, reason: '', options: method.options }, by: peerName(caller) };
}

async function resumption(
  { store, settings }: Needs,
  kind: 'follow-up' | 'takeover',
  text: string,
  caller: Caller,
): Promise<Resumption> {
  assertAdmitted(settings, caller);
  return {
    request: { kind, ...(await messageFrom(store, caller, text)) },
    isPerson: caller.via === 'person',
    moreUsd: settings.current().config.budget.perJobUsd,
  };
}

/** What the agent hears when a job that fell short of a panel's bar goes on. */
function shortfallPrompt(job: Job): string {
  const { panel, report } = resultOf(job)?.outcome ?? {};
  return panel?.shortfall ? readPrompt('seats/shortfall', { verdict: [...panel.facts, report].join('\n') }) : '';
}
