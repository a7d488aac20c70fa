import type { DeputyEvent } from '../../core/events.ts';
import type { Inbox } from '../../gate/inbox.ts';
import type { Store } from '../../store/store.ts';
import { openRequests, taskOf } from './parts.ts';
import type { Job } from './state.ts';
import { JobTable } from './table.ts';
import { type Command, firstState, type NewJob, type Transition, transition } from './transition.ts';

/** After these, whoever asked is gone, and no later call may use the answer. */
const CLOSES_ASKS: DeputyEvent['type'][] = ['job.ended', 'job.handed-over', 'job.method'];

/** The one writer of jobs. A change is stored with its events, and with all that follows from it, or not at all. */
export class Jobs extends JobTable {
  readonly #store: Store;
  readonly #inbox: Pick<Inbox, 'closeAll'>;

  constructor(store: Store, inbox: Pick<Inbox, 'closeAll'>) {
    super(store.db);
    this.#store = store;
    this.#inbox = inbox;
  }

  create(draft: NewJob): Promise<Job> {
    return this.db.atomically(async () => {
      const [newest] = await this.db.sql.selectFrom('jobs').select('id').orderBy('id', 'desc').limit(1).execute();
      // A history that was lost or restored has left numbers on evidence and on buttons.
      const taken = (await this.#store.installation.get('this'))?.lastJob ?? 0;
      return this.#commit(firstState(String(Math.max(newest?.id ?? 0, taken) + 1), draft, Date.now()));
    });
  }

  /** Returns the job as it then stands. A refusal throws, and stores nothing. */
  async apply(id: string, command: Command): Promise<Job> {
    return (await this.applyAndTell(id, command)).job;
  }

  /** The same, with the events that it logged. */
  applyAndTell(id: string, command: Command): Promise<Transition> {
    return this.db.atomically(async () => {
      const before = await this.get(id);
      const next = transition(before, command, Date.now());
      if (next.job !== before) await this.#commit(next, before);
      return next;
    });
  }

  async #commit({ job, events }: Transition, before?: Job): Promise<Job> {
    const { outbox, events: log } = this.#store;
    await this.write(job, before);
    const { chat } = taskOf(job).from;
    if (chat && job.task !== before?.task) await outbox.address(job.id, chat);
    if (events.some(({ type }) => CLOSES_ASKS.includes(type))) await this.#inbox.closeAll(job.id);
    for (const event of events) {
      await log.append(job.id, event);
      if (event.type === 'job.merged') await this.#store.branches.dropBundle(job.id);
      if (event.type === 'job.ended') await this.#afterEnd(job, ['success', 'no-change'].includes(event.job.status));
    }

    this.db.changed(job.id);
    const isSameRun = job.run.number === before?.run.number && job.machine === before.machine;
    if (!isSameRun || job.run.state === 'stopping') this.db.changed('runs');
    return job;
  }

  async #afterEnd(job: Job, succeeded: boolean): Promise<void> {
    const stillNeeded = openRequests(job).map(({ steps }) => steps);
    await this.#store.steps.keepOnly(job.id, stillNeeded);
    for (const { id, requests } of await this.list({ states: ['waiting'] })) {
      const waitsForIt = requests.some(({ waitsFor }) => waitsFor?.jobs?.includes(job.id));
      if (waitsForIt) await this.apply(id, { type: 'otherEnded', other: job.id, succeeded });
    }
  }
}
