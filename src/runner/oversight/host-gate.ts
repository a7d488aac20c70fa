import { homedir } from 'node:os';
import type { Action, Permit } from '../../core/action.ts';
import { type Caller, isHostStream, peerName } from '../../core/job.ts';
import { oneAtATime } from '../../core/one-at-a-time.ts';
import { actionDigest, hostStream } from '../../gate/ruling.ts';
import { Spool } from '../../gate/spool.ts';
import { placeOnDisk } from '../../process/place.ts';
import type { Services } from '../services.ts';

const SPOOL_BATCH = 200;

/** The gate's side for OpenClaw's own tools, which run on the real machine with no sandbox of ours. */
export class HostGate {
  readonly #services: Services;
  readonly #spool: Spool;
  readonly #inTurn = oneAtATime();

  constructor(services: Services) {
    this.#services = services;
    this.#spool = new Spool(services.paths);
  }

  /** The calls that waited on the last runner have been blocked, so their approvals go too. */
  async recover(): Promise<void> {
    const { store, desk } = this.#services;
    for (const { stream } of await store.asks.pending()) {
      if (isHostStream(stream)) await desk.lapseAll(stream);
    }
    this.takeSpool().catch(console.error);
  }

  /** Moves what the plugin has decided by itself into the log, each record once. */
  takeSpool(): Promise<void> {
    return this.#inTurn(() => this.#logSpool());
  }

  async permit(
    { action, workspace, request }: { action: Action; workspace: string; request: string },
    caller: Caller,
    signal: AbortSignal,
  ): Promise<Permit> {
    const { store, gate, desk, settings, paths } = this.#services;
    const { config, policy } = settings.current();
    const stream = hostStream(caller);
    await this.takeSpool();
    await this.#logRequest(stream, peerName(caller), request);
    const chat = config.gate.approvalTarget ?? caller.chat;
    if (chat) await store.outbox.address(stream, chat);
    const subject = {
      stream,
      job: null,
      requester: peerName(caller),
      request,
      config: config.gate,
      policy,
      place: placeOnDisk({ scope: 'host', workspace, paths, home: homedir() }),
      contained: false,
    };
    try {
      return await gate.permit(subject, action, signal);
    } catch (error) {
      // The assistant has stopped waiting, so a later "allow" must not linger for another call.
      const ask = await desk.reopen(stream, actionDigest(action));
      if (ask) await desk.lapse(ask);
      throw error;
    }
  }

  /** A message enters the evidence only once it has led to a tool call. */
  async #logRequest(stream: string, by: string, text: string, at?: string): Promise<void> {
    const { events } = this.#services.store;
    const [last] = await events.latest(stream, ['host.request']);
    const isLogged = last?.event.type === 'host.request' && last.event.by === by && last.event.text === text;
    if (!isLogged) await events.append(stream, { type: 'host.request', text, by }, at);
  }

  async #logSpool(): Promise<void> {
    const { db, events, notes } = this.#services.store;
    const logged = new Set(await notes.get('spool', 'last'));
    const found = await this.#spool.names();
    await this.#spool.remove(found.filter((name) => logged.has(name)));
    const waiting = found.filter((name) => !logged.has(name));
    for (let start = 0; start < waiting.length; start += SPOOL_BATCH) {
      const names = waiting.slice(start, start + SPOOL_BATCH);
      const records = await Promise.all(names.map((name) => this.#spool.read(name)));
      await db.atomically(async () => {
        for (const { stream, at, requester, request, judgement } of records.filter((record) => record !== null)) {
          await this.#logRequest(stream, requester, request, at);
          await events.append(stream, { ...judgement, type: 'action.judged' }, at);
        }
        await notes.set('spool', 'last', names);
      });
      await this.#spool.remove(names);
    }
  }
}
