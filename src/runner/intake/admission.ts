import { randomUUID } from 'node:crypto';
import { allAgents } from '../../agents/registry.ts';
import { refusalFor } from '../../core/access.ts';
import { DeputyError } from '../../core/errors.ts';
import { type Caller, conversationOf, peerName } from '../../core/job.ts';
import { isInside } from '../../core/paths.ts';
import type { Project } from '../../core/work.ts';
import { WORKFLOWS } from '../../methods/workflows/table.ts';
import { addressee } from '../../routing/addressee.ts';
import { gsdCommandIn } from '../../routing/gsd-command.ts';
import { languageOf } from '../../routing/language.ts';
import { route } from '../../routing/route.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { isLasting } from '../lasting/queue.ts';
import { projectSettings, routingFor } from '../projects.ts';
import type { Services } from '../services.ts';
import { assertWithinLimit, checkedOptions, findVenue } from './commission.ts';
import { settleMethod } from './method-choice.ts';

export interface JobRequest {
  task: string;
  context?: string;
  project?: string;
  method?: string;
  agent?: string;
  options?: Record<string, unknown>;
}

/** A new job; or with `within`, an errand for that job. */
type Admitted = Omit<JobRecord, 'id'> & { within?: JobRecord };

export function assertAdmitted({ settings }: Services, caller: Caller): void {
  const refusal = refusalFor(settings.current().config, caller);
  if (refusal) throw new DeputyError('refused', refusal);
}

/** Everything that can refuse a request, before anything is stored or spawned. Returns the job, or projects to pick from. */
export async function admit(services: Services, request: JobRequest, caller: Caller): Promise<Admitted | Project[]> {
  const { store, settings, methods, redact } = services;
  assertAdmitted(services, caller);
  await services.governance.assertFitForJobs();
  const { config } = settings.current();
  const { task, context } = request;
  const named = gsdCommandIn(task) ? 'gsd' : request.method;
  if (!named) assertWithinLimit(task);
  const routed = named ? undefined : route(task, routingFor(config));
  // A skill that is named, or a plan that must change no code, is no task for GSD.
  const goesToGsd = config.gsd.default && routed && routed.tier !== 'heavy' && routed.tier !== 'plan';
  const method = methods.find(named ?? (goesToGsd ? 'gsd' : routed?.tier) ?? '');
  const usual = isLasting(services, method.name) ? config.gsd.agent : 'claude';
  const agent = request.agent?.trim().toLowerCase() || (addressee(task, [...allAgents(config.agents).keys()]) ?? usual);
  const { unpriced } = services.agent(agent);

  const workflow = WORKFLOWS[method.workflow];
  assertWithinLimit(task, workflow);
  const options = checkedOptions(method.name, workflow, request.options);
  if (typeof options?.reviewer === 'string') services.agent(options.reviewer);

  const venue = await findVenue(services, workflow, request, caller);
  if (Array.isArray(venue)) return venue;
  const { project } = venue;
  if (!project.none && !project.url) assertApartFromDeputy(services, project);
  const settled = await settleMethod(services, method, { task, context, project, agent }, caller);

  const uuid = randomUUID();
  return {
    ...UNTOUCHED,
    uuid,
    task: await redact(task),
    request: store.vault.seal(context ? `${task}\n\nContext from the conversation:\n${context}` : task),
    branch: `claw/delegation/${uuid}`,
    ...(project.url && { projectSettings: projectSettings(config, project) }),
    machine: project.url && store.db.shared ? null : store.machine,
    ...venue,
    options,
    ...settled,
    methodReason: goesToGsd ? '' : (routed?.reason ?? ''),
    agent,
    unpriced,
    requester: peerName(caller),
    conversation: conversationOf(caller),
    chat: caller.chat,
    language: (await languageFor(services, caller, task)) ?? 'en',
    sandboxed: await hasSandbox(services),
    budgetUsd: config.budget.perJobUsd,
    createdAt: new Date().toISOString(),
  };
}

/** An assistant may translate the task, so the person's own last words count for more than its. */
async function languageFor(
  { store }: Services,
  caller: Caller,
  task: string,
): Promise<JobRecord['language'] | undefined> {
  const known = await store.notes.get('language', peerName(caller));
  return caller.via === 'model' ? (known ?? languageOf(task)) : (languageOf(task) ?? known);
}

function assertApartFromDeputy({ paths }: Services, { path }: Project): void {
  if (isInside(paths.state, path) || isInside(path, paths.state) || isInside(path, paths.work)) {
    throw new DeputyError(
      'refused',
      `${path} overlaps Deputy's own folder, ${paths.home}. Name a project apart from it, or move DEPUTY_HOME.`,
    );
  }
}

async function hasSandbox(services: Services): Promise<boolean> {
  const { mode } = services.settings.current().config.sandbox;
  if (mode === 'off') return false;
  const sandbox = await services.sandbox();
  if (!sandbox.available && mode === 'required') {
    throw new DeputyError('unavailable', `"sandbox.mode" is "required", and no sandbox can run. ${sandbox.reason}`);
  }
  return sandbox.available;
}

const UNTOUCHED = {
  status: 'queued',
  run: 1,
  engineRun: null,
  lease: null,
  busy: null,
  stopping: false,
  methodDone: false,
  turns: {},
  sessions: {},
  unsaved: null,
  lost: null,
  costs: {},
  inbox: [],
  grants: [],
  hosts: [],
  checkpoints: 0,
  baseFailed: null,
  pastDayBudget: false,
  workedMs: 0,
  earlierMs: 0,
  startedAt: null,
  endedAt: null,
  lastMerge: null,
  hasClone: false,
  gsdPhaseReached: null,
  checks: null,
  start: null,
  work: null,
  outcome: null,
  landing: null,
  pullRequest: null,
  progress: null,
  parkedUntil: null,
} satisfies Partial<JobRecord>;
