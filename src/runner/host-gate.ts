import { homedir } from 'node:os';
import type { Action, Permit } from '../core/action.ts';
import { type Caller, conversationOf, peerName } from '../core/job.ts';
import { actionDigest } from '../gate/ruling.ts';
import { placeOnDisk } from '../process/place.ts';
import type { Services } from './services.ts';

/** The gate's side for OpenClaw's own tools, which run on the real machine with no sandbox of ours. */
export class HostGate {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  async permit(action: Action, workspace: string, caller: Caller, signal: AbortSignal): Promise<Permit> {
    const { store, gate, desk, settings, paths } = this.#services;
    const { config, policy } = settings.current();
    const stream = `host:${conversationOf(caller)}`;
    const chat = config.gate.approvalTarget ?? caller.chat;
    if (chat) await store.outbox.address(stream, chat);
    const subject = {
      stream,
      job: null,
      requester: peerName(caller),
      request: (await store.notes.get('request', stream)) ?? '',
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
}
