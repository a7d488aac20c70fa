import type { AgentEvent, Turn, TurnEnd } from '../core/agent.ts';
import { messageOf } from '../core/errors.ts';
import { readPrompt } from '../process/prompt.ts';

type Emit = (event: AgentEvent) => void;
export type Driver = (emit: Emit, turn: Turn) => Promise<TurnEnd>;

/** What every agent's turn has to do with the sandbox: it is told of it, answers for its hosts, and ends at its limits. */
export async function inSandbox(turn: Turn, emit: Emit, drive: Driver): Promise<TurnEnd> {
  const { sandbox, session } = turn;
  const { overrun } = sandbox;
  let known = session ? session.sandbox : sandbox.life;
  function sandboxNews(): string | undefined {
    if (known === sandbox.life) return undefined;
    known = sandbox.life;
    return readPrompt('sandbox-new');
  }
  const told = [turn.instructions, sandbox.contained && readPrompt('sandbox'), sandboxNews()];
  const leave = sandbox.answerHosts(async (host, signal) => {
    const waiting = AbortSignal.any([signal, turn.signal]);
    return (await turn.permit({ kind: 'connect', tool: 'sandbox', input: { host }, host }, waiting)).allow;
  });
  const noting: Emit = (event) =>
    emit(event.type === 'session' ? { ...event, session: { ...event.session, sandbox: known } } : event);
  const signal = AbortSignal.any([turn.signal, overrun]);
  const instructions = told.filter(Boolean).join('\n\n');
  try {
    const end = overrun.aborted ? undefined : await drive(noting, { ...turn, instructions, signal, sandboxNews });
    return end && !overrun.aborted ? end : { outcome: 'failed', message: messageOf(overrun.reason) };
  } finally {
    leave();
  }
}

/** Starts a command that lasts across turns, and returns what the agent is told. */
export async function startInBackground(turn: Turn, command: string, cwd: string): Promise<string> {
  const { pid, log } = await turn.sandbox.background(command, { cwd, env: turn.commandEnv });
  return readPrompt('background', { pid: String(pid), log });
}
