import { DeputyError } from '../../core/errors.ts';
import type { DeputyEvent } from '../../core/events.ts';
import { type Caller, isActive, peerName } from '../../core/job.ts';
import type { Project } from '../../core/work.ts';
import { WORKFLOWS } from '../../methods/workflows/table.ts';
import { gsdCommandIn } from '../../routing/gsd-command.ts';
import type { JobRecord } from '../../store/jobs.ts';
import { noteKey } from '../../store/notes.ts';
import { admit, assertAdmitted, type JobRequest } from '../intake/admission.ts';
import { assertRoomForJob } from '../intake/load-limits.ts';
import { settleMethod } from '../intake/method-choice.ts';
import { isLasting, joinLasting, newQueue } from '../lasting/queue.ts';
import { shortfallPrompt } from '../results/documents.ts';
import type { Landing } from '../results/landing.ts';
import type { Services } from '../services.ts';
import { withoutSession } from '../steps/briefing.ts';
import { pastCap } from './budget.ts';
import { viewOf } from './job-view.ts';
import { nextRun } from './next-run.ts';
import type { Runs } from './runs.ts';

/** What people do to jobs: starting, steering and stopping them. */
export class Lifecycle {
  readonly #services: Services;
  readonly #runs: Runs;
  readonly #landing: Landing;

  constructor(services: Services, runs: Runs, landing: Landing) {
    this.#services = services;
    this.#runs = runs;
    this.#landing = landing;
  }

  /** Returns the queued job; or the projects to pick from, keeping the request for `choose`. */
  async start(request: JobRequest, caller: Caller): Promise<JobRecord | Project[]> {
    const { db, jobs, events, notes, outbox, vault } = this.#services.store;
    const admitted = await admit(this.#services, request, caller);
    if (Array.isArray(admitted)) {
      const choices = admitted.map((project) => project.path);
      const at = new Date().toISOString();
      await notes.set('draft', noteKey(caller), { request: vault.seal(JSON.stringify(request)), choices, at });
      return admitted;
    }
    const { within, ...draft } = admitted;
    if (within) return this.#sendErrand(within.id, draft, caller);
    const job = await db.atomically(async () => {
      await assertRoomForJob(this.#services, admitted.requester);
      if (!admitted.project.none) await notes.set('project', noteKey(caller), admitted.project.path);
      await notes.remove('draft', noteKey(caller));
      const lasts = isLasting(this.#services, admitted.method);
      const joined = lasts && (await joinLasting(this.#services, admitted, (one) => this.#landing.assertAtRest(one)));
      if (joined) return joined;
      const created = await jobs.create({ ...draft, ...(lasts && { queue: newQueue() }) });
      if (created.chat) await outbox.address(created.id, created.chat);
      const view = await viewOf(this.#services.store, created);
      await events.append(created.id, { type: 'job.created', job: view, context: request.context });
      return created;
    });
    return job.queue?.waiting.length ? job : this.#runs.enqueue(job);
  }

  /** Starts the request that was waiting to hear its project, given by name or by its number in the list. */
  async choose(choice: string, caller: Caller): Promise<JobRecord | Project[]> {
    const { db, notes, vault } = this.#services.store;
    // Taken before it is started, so that a second press finds nothing.
    const draft = await db.atomically(async () => {
      const found = await notes.get('draft', noteKey(caller));
      await notes.remove('draft', noteKey(caller));
      return found;
    });
    if (!draft) throw new DeputyError('conflict', 'No task of yours is waiting for a project. It may have started.');
    const request = JSON.parse(vault.open(draft.request)) as JobRequest;
    try {
      return await this.start({ ...request, project: draft.choices[Number(choice) - 1] ?? choice }, caller);
    } catch (error) {
      await notes.set('draft', noteKey(caller), draft);
      throw error;
    }
  }

  /** Adds to what the agent will hear next, waking the job if it has ended. */
  async reply(id: string, text: string, caller: Caller): Promise<JobRecord> {
    if (gsdCommandIn(text)) {
      const { project } = await this.#services.store.jobs.get(id);
      const started = await this.start({ task: text, project: project.url ? project.name : project.path }, caller);
      if (!Array.isArray(started)) return started;
      throw new DeputyError('input', `Send the command by itself: more than one project is called ${project.name}.`);
    }
    const sealed = this.#services.store.vault.seal(text);
    return this.#steer(id, caller, { type: 'job.followup', text, by: peerName(caller) }, (job) => ({
      ...(!isActive(job.status) && nextRun(job)),
      inbox: [...job.inbox, sealed],
    }));
  }

  /** Goes on with a job that ended early or is parked. */
  resume(id: string, caller: Caller): Promise<JobRecord> {
    return this.#steer(id, caller, { type: 'job.resumed', by: peerName(caller) }, (job) => this.#goOn(job, caller));
  }

  /**
   * Goes on with another agent, which gets the clone as it is and a brief in place of the session.
   * A running job is taken too: a parked one may be trying again just as the button is pressed.
   */
  async handOver(id: string, agent: string, caller: Caller): Promise<JobRecord> {
    const { store, settings, methods } = this.#services;
    assertAdmitted(this.#services, caller);
    const before = await store.jobs.get(id);
    if (before.agent === agent) throw new DeputyError('conflict', `#${id} is already with ${agent}.`);
    // What can refuse comes first, so that the job keeps its session.
    const next = this.#services.agent(agent);
    await settleMethod(
      this.#services,
      methods.find(before.method),
      { task: before.task, project: before.project, agent },
      caller,
    );
    const { state, detail } = await next.status(settings.current().env);
    if (state !== 'ready') throw new DeputyError('unavailable', `#${id} stays with ${before.agent}. ${detail}`);
    if (isActive(before.status)) await this.#runs.retire(id, {});
    await this.#services.desk.lapseAll(id);
    return this.#steer(id, caller, { type: 'job.handed-over', agent, by: peerName(caller) }, (job) => ({
      ...(isActive(job.status) ? nextRun(job) : this.#goOn(job, caller)),
      ...withoutSession(job),
      agent,
    }));
  }

  /** Starts the job over with another method, in the same clone and session. */
  async changeMethod(id: string, name: string, caller: Caller): Promise<JobRecord> {
    const asked = this.#services.methods.find(name);
    assertAdmitted(this.#services, caller);
    const before = await this.#services.store.jobs.get(id);
    const { task, project, agent } = before;
    if (before.queue || isLasting(this.#services, asked.name)) {
      const fix = `Stop #${id}, and send the task again with --method ${asked.name}.`;
      throw new DeputyError('conflict', `GSD has a session of its own, which no job moves into or out of. ${fix}`);
    }
    if (project.none || before.subject || WORKFLOWS[asked.workflow].looksAt) {
      throw new DeputyError(
        'conflict',
        `#${id} cannot change from ${before.method} to ${asked.name}. Start a new job.`,
      );
    }
    const settled = await settleMethod(this.#services, asked, { task, project, agent }, caller);
    const { method } = settled;
    if (before.method === method) throw new DeputyError('conflict', `#${id} already uses ${method}.`);
    if (isActive(before.status)) await this.#runs.retire(id, {});
    await this.#services.desk.lapseAll(id);
    return this.#steer(id, caller, { type: 'job.method', method, by: peerName(caller) }, (job) => ({
      ...nextRun(job),
      ...settled,
      methodReason: '',
      methodDone: false,
      turns: {},
      memos: {},
      errand: undefined,
      unsaved: null,
    }));
  }

  /** Opens the job's session in a live terminal. Once it is handed back, unfinished work goes on and the rest is checked. */
  async takeOver(id: string, caller: Caller): Promise<JobRecord> {
    const { store } = this.#services;
    if (isActive((await store.jobs.get(id)).status)) await this.#runs.retire(id, {});
    return this.#steer(id, caller, { type: 'job.taken-over', by: peerName(caller) }, (job) => ({
      ...nextRun(job),
      takeover:
        job.takeover ?? (['success', 'no-change', 'checks-failed'].includes(job.status) ? 'then-check' : 'then-go-on'),
      ...pastCap(this.#services, job),
    }));
  }

  /** Returns once no process of the job is left and its work is on its branch. */
  async stop(id: string): Promise<JobRecord> {
    await this.#runs.stop(id);
    return this.#services.store.jobs.get(id);
  }

  #sendErrand(id: string, draft: Omit<JobRecord, 'id'>, caller: Caller): Promise<JobRecord> {
    const { method, request, options = {}, task } = draft;
    const event = { type: 'job.followup', text: `${method}: ${task}`, by: peerName(caller) } as const;
    return this.#steer(id, caller, event, (job) => {
      if (isActive(job.status) || job.landing) throw new DeputyError('conflict', `#${id} has moved on. Try again.`);
      const errand = { name: `${method}-${job.run}`, method, request, options };
      return { ...nextRun(job), panel: job.panel, errand };
    });
  }

  async #steer(
    id: string,
    caller: Caller,
    event: DeputyEvent,
    change: (job: JobRecord) => Partial<JobRecord>,
  ): Promise<JobRecord> {
    const { db, jobs, events } = this.#services.store;
    assertAdmitted(this.#services, caller);
    let isNewRun = false;
    const job = await db.atomically(async () => {
      await events.append(id, event);
      return jobs.update(id, (before) => {
        this.#landing.assertAtRest(before);
        const changes = change(before);
        isNewRun = changes.run !== undefined;
        return changes;
      });
    });
    return isNewRun ? this.#runs.enqueue(job) : job;
  }

  /** Only a person can take a job past a budget. */
  #goOn(job: JobRecord, caller: Caller): Partial<JobRecord> {
    const { id, status } = job;
    if (isActive(status) && !job.parkedUntil) throw new DeputyError('conflict', `#${id} is already under way.`);
    if (status === 'success' || status === 'no-change') {
      throw new DeputyError('conflict', `#${id} is finished. Reply to it with what should happen next.`);
    }
    if (job.outcome?.cap && caller.via !== 'person') {
      throw new DeputyError('refused', `#${id} is at its budget. Only a person can let it go on, from its card.`);
    }
    return {
      ...nextRun(job),
      ...(job.outcome?.panel?.shortfall && {
        inbox: [...job.inbox, this.#services.store.vault.seal(shortfallPrompt(job))],
      }),
      ...pastCap(this.#services, job),
    };
  }
}
