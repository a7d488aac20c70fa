import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { AgentEvent, Turn } from '../../core/agent.ts';
import { messageOf } from '../../core/errors.ts';
import { oneAtATime } from '../../core/one-at-a-time.ts';
import { type Guide, wordsOf } from '../guide.ts';
import { runCommand } from './command.ts';
import { FILE_TOOLS } from './files.ts';
import { callMcpTool } from './mcp.ts';
import { type Tool, tool } from './tool.ts';

/** For a command to be killed, or a question to be withdrawn. */
const PATIENCE_MS = 5000;

/** Not `ask_user`: Gemini drops any tool of that name. */
const askDeveloper = tool({
  name: 'ask_developer',
  description: 'Ask the developer one question, and wait for the answer.',
  input: z.object({ question: z.string().min(1), options: z.array(z.string()).optional() }),
  run: ({ question, options = [] }, turn) =>
    turn.ask({ text: question, options: options.map((label) => ({ label })) }, turn.signal),
});

interface ToolResult {
  ok: boolean;
  text: string;
}

/** Enough for an agent whose own way of editing files asks the gate. */
export const BASIC_TOOLS = [runCommand, askDeveloper, callMcpTool];
export const ALL_TOOLS = [...BASIC_TOOLS, ...FILE_TOOLS];

/** The tools that Deputy lends an agent for one turn. */
export class Toolbox {
  readonly tools: Tool[];
  readonly #turn: Turn;
  readonly #emit: (event: AgentEvent) => void;
  readonly #guide: Guide | undefined;
  readonly #closed = new AbortController();
  readonly #inTurn = oneAtATime();

  /** `hidden` are variables of the agent's that its commands must not see. */
  constructor(turn: Turn, emit: (event: AgentEvent) => void, tools: Tool[], hidden: string[], guide?: Guide) {
    this.tools = tools.filter((one) => one !== callMcpTool || turn.mcp?.length);
    this.#guide = guide;
    this.#turn = {
      ...turn,
      commandEnv: { ...turn.commandEnv, ...Object.fromEntries(hidden.map((name) => [name, undefined])) },
    };
    this.#emit = emit;
  }

  /** One call at a time: a command running meanwhile could turn a path that the gate has passed into a link. */
  call(name: string, input: unknown, cancelled?: AbortSignal): Promise<ToolResult> {
    const signal = AbortSignal.any([this.#turn.signal, this.#closed.signal, ...(cancelled ? [cancelled] : [])]);
    const result = this.#inTurn(() => this.#run(name, input, signal)).then(
      (text) => ({ ok: true, text }),
      (error) => ({ ok: false, text: messageOf(error) }),
    );
    return result.then((ended) => {
      // An answer would go into the session and send the model on, in a turn that is over.
      if (signal.aborted) return new Promise(() => {});
      this.#emit({ type: 'output', text: ended.text });
      return ended;
    });
  }

  /** Returns once no command is left running. */
  async close(): Promise<void> {
    this.#closed.abort();
    const idle = this.#inTurn(async () => {});
    await Promise.race([idle, sleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  async #run(name: string, input: unknown, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    const found = this.tools.find((one) => one.name === name);
    if (!found) throw new Error(`There is no tool ${name}.`);
    const parsed = found.input.safeParse(input);
    if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
    const guidance: string[] = [];
    const permit: Turn['permit'] = async (action, waiting) => {
      const answer = await this.#turn.permit(action, waiting);
      if (answer.allow) guidance.push(...(this.#guide?.reachedBy(action, this.#turn.cwd).map(wordsOf) ?? []));
      return answer;
    };
    const text = await found.run(parsed.data, { ...this.#turn, signal, permit });
    return [text, ...guidance].join('\n\n');
  }
}
