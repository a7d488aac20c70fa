import { PassThrough } from 'node:stream';
import type { AgentEvent, Turn, TurnEnd } from '../core/agent.ts';
import { messageOf } from '../core/errors.ts';
import { type Driver, inSandbox } from './in-sandbox.ts';

/** Of one message or output, this many characters are kept at each end. */
const KEPT_END = 50_000;
/** An agent can print faster than we can redact and store, and must not fill the runner's memory meanwhile. */
const MOST_WAITING = 2_000_000;
const FLOODED = '[Deputy left out what came next: the agent printed faster than it could be recorded.]';

function clipped(text: string): string {
  if (text.length <= 2 * KEPT_END) return text;
  // Cut at white space, so that no secret is cut into a form that redaction would miss.
  const start = text.slice(0, KEPT_END).replace(/(?<!\S)\S{1,4096}$/, '');
  const end = text.slice(-KEPT_END).replace(/^\S{1,4096}/, '');
  // A slice would keep the whole text in memory, and a copy does not.
  return Buffer.from(
    `${start}\n[… ${text.length - start.length - end.length} characters left out …]\n${end}`,
  ).toString();
}

/**
 * Turns a driver that emits events into what `Agent.run` promises: no throw, exactly one `done`, and no question left
 * waiting. The driver gets the turn with a signal that also aborts when it has ended, or when nobody reads on.
 */
export async function* channel(turn: Turn, drive: Driver): AsyncGenerator<AgentEvent> {
  if (turn.signal.aborted) return yield { type: 'done', outcome: 'aborted' };
  const events = new PassThrough({ objectMode: true });
  const over = new AbortController();
  let waiting = 0;
  let dropping = false;
  function emit(event: AgentEvent): void {
    if (!events.writable) return;
    if (event.type !== 'text' && event.type !== 'output') return void events.write(event);
    const isOver = waiting > MOST_WAITING;
    const text = isOver ? FLOODED : clipped(event.text);
    if (!(isOver && dropping)) {
      waiting += text.length;
      events.write({ ...event, text });
    }
    dropping = isOver;
  }
  const driven = inSandbox({ ...turn, signal: AbortSignal.any([turn.signal, over.signal]) }, emit, drive)
    .catch((error): TurnEnd => ({ outcome: 'failed', message: messageOf(error) }))
    .then((end) => events.writable && events.end({ type: 'done', ...end }));
  try {
    for await (const event of events as AsyncIterable<AgentEvent>) {
      if (event.type === 'text' || event.type === 'output') waiting -= event.text.length;
      yield event;
    }
  } finally {
    over.abort();
    await driven;
  }
}
