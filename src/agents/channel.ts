import { PassThrough } from 'node:stream';
import type { AgentEvent, Turn, TurnEnd } from '../core/agent.ts';
import { messageOf } from '../core/errors.ts';

/**
 * Turns a driver that emits events into what `Agent.run` promises: no throw, exactly one `done`, and no question left
 * waiting. The driver gets the turn with a signal that also aborts when it has ended, or when nobody reads on.
 */
export async function* channel(
  turn: Turn,
  drive: (emit: (event: AgentEvent) => void, turn: Turn) => Promise<TurnEnd>,
): AsyncGenerator<AgentEvent> {
  if (turn.signal.aborted) return yield { type: 'done', outcome: 'aborted' };
  const events = new PassThrough({ objectMode: true });
  const over = new AbortController();
  const emit = (event: AgentEvent): void => void (events.writable && events.write(event));
  const driven = drive(emit, { ...turn, signal: AbortSignal.any([turn.signal, over.signal]) })
    .catch((error): TurnEnd => ({ outcome: 'failed', message: messageOf(error) }))
    .then((end) => events.writable && events.end({ type: 'done', ...end }));
  try {
    yield* events;
  } finally {
    over.abort();
    await driven;
  }
}
