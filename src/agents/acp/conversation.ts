import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { AgentEvent, Turn, TurnEnd } from '../../core/agent.ts';
import { oneLine } from '../../core/text.ts';
import { progressIn, progressOf } from '../progress.ts';
import { acpAction, isLent } from './action.ts';
import type { Profile } from './profile.ts';

const ACTING = ['execute', 'edit', 'delete', 'move', 'fetch'];
const READING = ['read', 'search'];
/** A message that is still growing at this length is passed on in parts. */
const LONGEST_MESSAGE = 1_000_000;

/** Follows an ACP agent through one turn, and holds its own tools for the gate. With no `turn`, it may use none. */
export class Conversation {
  readonly #breach = Promise.withResolvers<TurnEnd>();
  /** Resolves if the agent has acted without a permit. */
  readonly breached = this.#breach.promise;
  readonly #profile: Profile;
  readonly #emit: (event: AgentEvent) => void;
  readonly #turn: Turn | undefined;
  /** An update carries only what has changed. */
  readonly #calls = new Map<string, ToolCallUpdate>();
  readonly #permitted = new Set<string>();
  #saying = '';
  #lastWords = '';

  constructor(profile: Profile, emit: (event: AgentEvent) => void, turn?: Turn) {
    this.#profile = profile;
    this.#emit = emit;
    this.#turn = turn;
  }

  hear(update: SessionUpdate): void {
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      // Gemini starts its message over after a broken stream.
      this.#saying = (update._meta?.reset ? '' : this.#saying) + update.content.text;
      if (this.#saying.length > LONGEST_MESSAGE) this.flush();
    } else if (update.sessionUpdate === 'plan') {
      const progress = progressOf(update.entries.map(({ content, status }) => ({ title: content, status })));
      if (progress) this.#emit({ type: 'progress', ...progress });
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.flush();
      this.#watch(this.#merged(update));
    }
  }

  /** Ends the message that is being streamed, and returns the agent's last one. */
  flush(): string {
    const text = this.#saying.trim();
    this.#saying = '';
    if (!text) return this.#lastWords;
    this.#lastWords = text;
    this.#emit({ type: 'text', text });
    const progress = progressIn(text);
    if (progress) this.#emit({ type: 'progress', ...progress });
    return text;
  }

  async permits(request: ToolCallUpdate): Promise<boolean> {
    const call = this.#merged(request);
    const turn = this.#turn;
    if (isLent(call)) return true;
    // Its own shell would run outside the sandbox, and its modes are ways to stop asking.
    if (!turn || this.#profile.disarmed || call.kind === 'execute' || call.kind === 'switch_mode') return false;
    const permit = await turn.permit(acpAction(call, turn.cwd), turn.signal).catch(() => undefined);
    // A refusal would send the model on, in a turn that is over.
    if (turn.signal.aborted) return new Promise(() => {});
    if (permit?.allow) this.#permitted.add(call.toolCallId);
    return permit?.allow ?? false;
  }

  #merged(update: ToolCallUpdate): ToolCallUpdate {
    const given = Object.entries(update).filter(([, value]) => value !== undefined && value !== null);
    const call = { ...this.#calls.get(update.toolCallId), ...Object.fromEntries(given), toolCallId: update.toolCallId };
    if (call.status === 'completed' || call.status === 'failed') this.#calls.delete(call.toolCallId);
    else this.#calls.set(call.toolCallId, call);
    return call;
  }

  #watch({ toolCallId, kind, status, title }: ToolCallUpdate): void {
    const { disarmed, title: agent } = this.#profile;
    const mustAsk = disarmed ? [...ACTING, ...READING] : ACTING;
    if (status !== 'completed' || this.#permitted.has(toolCallId) || !mustAsk.includes(kind ?? '')) return;
    const fix = disarmed ? `Install version ${this.#profile.testedVersion}.` : 'Set it to ask before every tool.';
    const message = `${agent} used a tool of its own without asking, so Deputy ended it: ${oneLine(title ?? '', 200)}. ${fix}`;
    this.#breach.resolve({ outcome: 'failed', message });
  }
}
