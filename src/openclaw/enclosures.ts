import type { Enclosed } from '../core/files.ts';
import { type Caller, conversationOf, peerName } from '../core/job.ts';
import { head } from '../core/text.ts';
import type { DispatchEvent } from './api.ts';

/** A screenshot is often sent first, and the words for it next. */
const WAITS_MS = 10 * 60_000;
const TEXT_LENGTH = 64_000;
const SHARED = Symbol.for('deputy.enclosures');

interface Latest extends Enclosed {
  at: number;
  isForwarded: boolean;
  /** It came with the latest message, and Deputy has not had it. So the next message may be about it. */
  waits: boolean;
}

/** What came with each person's latest message, or with those just before it. */
export class Enclosures {
  readonly #latest = sharedMap();

  /** Call it for every message. `text` is its own words. */
  hear(caller: Caller, text: string, ctx: DispatchEvent['ctx']): void {
    const at = Date.now();
    for (const [key, old] of this.#latest) if (at - old.at > WAITS_MS) this.#latest.delete(key);
    const earlier = this.#latest.get(keyOf(caller));
    const carried = earlier?.waits ? earlier : { paths: [], texts: [] };
    const isForwarded = Boolean(ctx.ForwardedFrom);
    const paths = (ctx.media ?? []).flatMap(({ path, transcribed }) => (path && !transcribed ? path : []));
    const texts = [isForwarded && text, ctx.ReplyToBody, ctx.Transcript].flatMap((one) =>
      one ? head(one, TEXT_LENGTH) : [],
    );
    this.#latest.set(keyOf(caller), {
      paths: [...carried.paths, ...paths],
      texts: [...carried.texts, ...texts],
      waits: paths.length + texts.length > 0,
      isForwarded,
      at,
    });
  }

  /** The caller with what they have sent. It does not wait for their next message any more. */
  with(caller: Caller, { texts = true } = {}): Caller {
    const latest = this.#latest.get(keyOf(caller));
    if (!latest || Date.now() - latest.at > WAITS_MS) return caller;
    latest.waits = false;
    return { ...caller, enclosed: { paths: latest.paths, texts: texts ? latest.texts : [] } };
  }

  /** Their latest message is someone else's, so they have asked for nothing. */
  isForwarded(caller: Caller): boolean {
    return this.#latest.get(keyOf(caller))?.isForwarded ?? false;
  }
}

/** OpenClaw gives messages to one copy of this module, and the assistant's tool calls to another. */
function sharedMap(): Map<string, Latest> {
  const shared = globalThis as { [SHARED]?: Map<string, Latest> };
  shared[SHARED] ??= new Map();
  return shared[SHARED];
}

function keyOf(caller: Caller): string {
  return `${conversationOf(caller)} ${peerName(caller)}`;
}
