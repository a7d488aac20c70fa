import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../client/client.ts';
import { messageOf } from '../core/errors.ts';
import type { Caller } from '../core/job.ts';
import type { HostBallot } from '../gate/council/host-seat.ts';
import type { PluginApi } from './api.ts';

const JUROR: Caller = { channel: 'openclaw', peer: 'juror', via: 'model' };
/** How soon a runner is noticed. Looking costs one failed connect. */
const LOOK_MS = 500;

/** Puts the council's ballots to OpenClaw's own model, with no tools and no conversation, until `signal` aborts. */
export async function sitOnCouncil(api: PluginApi, client: Client, signal: AbortSignal): Promise<void> {
  async function vote({ id, instructions, prompt }: HostBallot): Promise<void> {
    const messages = [{ role: 'user' as const, content: prompt }];
    const reply = await api.runtime.llm
      .complete({ messages, systemPrompt: instructions, purpose: "Deputy's council", signal })
      .then(
        ({ text }) => ({ text }),
        (error) => ({ problem: messageOf(error) }),
      );
    await client.callIfRunning('ballots.reply', { id, reply }, JUROR);
  }

  while (!signal.aborted) {
    const taken = await client.callIfRunning('ballots.take', {}, JUROR, { signal }).catch(() => undefined);
    // A vote that is lost times out in the runner, and goes to a person.
    for (const ballot of taken?.result ?? []) vote(ballot).catch(() => {});
    if (!taken) await sleep(LOOK_MS, undefined, { signal }).catch(() => {});
  }
}
