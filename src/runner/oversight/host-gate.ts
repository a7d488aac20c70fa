import { homedir } from 'node:os';
import type { Action, Permit } from '../../core/action.ts';
import { type Caller, isHostStream, peerName } from '../../core/job.ts';
import { oneAtATime } from '../../core/one-at-a-time.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import type { Gate } from '../../gate/gate.ts';
import type { Inbox } from '../../gate/inbox.ts';
import { actionDigest, hostStream } from '../../gate/ruling.ts';
import { Spool } from '../../gate/spool.ts';
import { placeOnDisk } from '../../process/place.ts';
import type { Store } from '../../store/store.ts';
import type { SettingsFile } from '../settings.ts';

interface Needs {
  store: Store;
  settings: SettingsFile;
  paths: DeputyPaths;
  gate: Gate;
  inbox: Inbox;
}

const SPOOL_BATCH = 200;

/** The gate's side for OpenClaw's own tools, which run on the real machine with no sandbox of ours. */
export class HostGate {
  readonly #needs: Needs;
  readonly #spool: Spool;
  readonly #inTurn = oneAtATime();

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#spool = new Spool(needs.paths);
  }

  /** The calls that waited on the last runner have been blocked, so their approvals go too. */
  async recover(): Promise<void> {
    const { store, inbox } = this.#needs;
    for (const { stream } of await store.asks.pending()) {
      if (isHostStream(stream)) await inbox.closeAll(stream);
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
    const { store, gate, inbox, settings, paths } = this.#needs;
    const { config, policy } = settings.current();
    const stream = hostStream(caller);
    await this.takeSpool();
    await this.#logRequest(stream, peerName(caller), request);
    const chat = config.gate.approvalTarget ?? caller.chat;
    if (chat) await store.outbox.address(stream, chat);
    const actor = {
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
      return await gate.permit(actor, action, signal);
    } catch (error) {
      // The assistant has stopped waiting, so a later "allow" must not linger for another call.
      const ask = await inbox.reopen(stream, actionDigest(action));
      if (ask) await inbox.close(ask);
      throw error;
    }
  }

  /** A message enters the evidence only once it has led to a tool call. */
  async #logRequest(stream: string, by: string, text: string, at?: string): Promise<void> {
    const { events } = this.#needs.store;
    const [last] = await events.latest(stream, ['host.request']);
    const isLogged = last?.event.type === 'host.request' && last.event.by === by && last.event.text === text;
    if (!isLogged) await events.append(stream, { type: 'host.request', text, by }, at);
  }

  async #logSpool(): Promise<void> {
    const { db, events, spooled } = this.#needs.store;
    const logged = new Set(await spooled.get('last'));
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
        await spooled.set('last', names);
      });
      await this.#spool.remove(names);
    }
  }
}
