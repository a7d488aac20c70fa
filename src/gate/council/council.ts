import { ZodError } from 'zod';
import { allAgents } from '../../agents/registry.ts';
import type { Agent } from '../../core/agent.ts';
import { type CouncilConfig, defaultConfig } from '../../core/config.ts';
import type { CouncilResult, Vote } from '../../core/council.ts';
import { messageOf } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import type { Redactor } from '../../evidence/redact.ts';
import { answerSchema, type Ballot, ballotFor, type Matter } from './ballot.ts';
import { askOllama, NoOllama, ollamaModels } from './ollama.ts';
import { PASSES_NEEDED, tally } from './tally.ts';

export interface Council {
  /** Null means that there is no council, so a person decides. A seat's failure is its ESCALATE; an abort throws. */
  vote(config: CouncilConfig, matter: Matter, redact: Redactor, signal: AbortSignal): Promise<CouncilResult | null>;
}

interface Sources {
  agents(name: string): Agent | undefined;
  env(): Record<string, string>;
}

type Seat = CouncilConfig['seats'][number];
/** `absent` is a seat whose Ollama is not there at all. */
type Cast = { vote: Vote; absent: boolean };

const REASON_LENGTH = 300;
const STATUS_TIMEOUT_MS = 3000;

export function createCouncil(sources: Sources): Council {
  /** Settles when every vote so far is over. All jobs share it, so that memory only ever holds one model. */
  let idle: Promise<unknown> = Promise.resolve();

  function inTurn(seats: Seat[], cast: (seat: Seat) => Promise<Cast>): Promise<Cast[]> {
    const casts = idle.then(() => Array.fromAsync(seats, cast));
    idle = casts.catch(() => {});
    return casts;
  }

  return {
    async vote(config, matter, redact, signal) {
      if (config.seats.length === 0) return null;
      const ballot = await ballotFor(matter, redact);
      const cast = (seat: Seat): Promise<Cast> => castVote(sources, config, seat, ballot, redact, signal);
      const voting = config.parallel ? Promise.all(config.seats.map(cast)) : inTurn(config.seats, cast);
      const casts = await untilAborted(voting, signal);
      return casts.every(({ absent }) => absent) ? null : tally(casts.map(({ vote }) => vote));
    },
  };
}

async function castVote(
  sources: Sources,
  config: CouncilConfig,
  seat: Seat,
  ballot: Ballot,
  redact: Redactor,
  signal: AbortSignal,
): Promise<Cast> {
  signal.throwIfAborted();
  const limit = AbortSignal.any([signal, AbortSignal.timeout(timerMs(config.timeoutSeconds))]);
  const vote = async ({ ruling, scores, reason }: Omit<Vote, 'seat' | 'weight'>): Promise<Vote> => ({
    seat: seatName(seat),
    weight: seat.weight,
    ruling,
    scores,
    reason: oneLine(await redact(reason), REASON_LENGTH),
  });
  try {
    const answer = answerSchema.parse(await untilAborted(ask(sources, config, seat, ballot, limit), limit));
    return { vote: await vote(answer), absent: false };
  } catch (error) {
    signal.throwIfAborted();
    const reason = limit.aborted ? `It gave no answer in ${config.timeoutSeconds} seconds.` : causeOf(error);
    return { vote: await vote({ ruling: 'ESCALATE', scores: null, reason }), absent: error instanceof NoOllama };
  }
}

async function ask(
  { agents, env }: Sources,
  { endpoint, parallel }: CouncilConfig,
  seat: Seat,
  ballot: Ballot,
  signal: AbortSignal,
): Promise<unknown> {
  if ('model' in seat) return askOllama({ endpoint, model: seat.model, unload: !parallel }, ballot, signal);
  const agent = agents(seat.agent);
  if (!agent) throw new Error(noSuchAgent(seat.agent));
  return agent.answer({ ...ballot, env: env(), signal });
}

/** What can be told about each seat without loading a model or paying for a call. */
export async function councilStatus({
  endpoint,
  seats,
}: CouncilConfig): Promise<{ seat: string; ready: boolean; problem?: string }[]> {
  let installed: ReturnType<typeof ollamaModels> | undefined;
  async function problemOf(seat: Seat): Promise<string | undefined> {
    if (seats.length < PASSES_NEEDED) return 'One seat can deny but never allow. Add another to gate.council.seats.';
    if ('agent' in seat) return allAgents(defaultConfig().agents).has(seat.agent) ? undefined : noSuchAgent(seat.agent);
    installed ??= ollamaModels(endpoint, AbortSignal.timeout(STATUS_TIMEOUT_MS));
    return installed.then(
      (has) => (has(seat.model) ? undefined : `Run \`ollama pull ${seat.model}\`.`),
      (error) =>
        error instanceof NoOllama
          ? error.message
          : `Check gate.council.endpoint: it lists no models. ${causeOf(error)}`,
    );
  }
  return Array.fromAsync(seats, async (seat) => {
    const problem = await problemOf(seat);
    return { seat: seatName(seat), ready: !problem, ...(problem && { problem }) };
  });
}

function seatName(seat: Seat): string {
  return 'model' in seat ? seat.model : seat.agent;
}

function noSuchAgent(name: string): string {
  return `There is no agent ${JSON.stringify(name)}. Correct gate.council.seats.`;
}

function causeOf(error: unknown): string {
  return error instanceof ZodError || error instanceof SyntaxError ? 'Its answer was garbled.' : messageOf(error);
}

/** Timers take whole milliseconds, up to about 24 days. */
function timerMs(seconds: number): number {
  return Math.min(Math.ceil(seconds * 1000), 2 ** 31 - 1);
}

/** Leaves at the abort, even when `work` is still queued or ignores the signal. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const leave = (): void => reject(signal.reason);
    if (signal.aborted) leave();
    signal.addEventListener('abort', leave);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', leave));
  });
}
