import { type Config, defaultConfig } from '../../core/config.ts';
import { DeputyError } from '../../core/errors.ts';
import { HOST_SEAT } from '../../gate/council/host-seat.ts';
import { NoOllama, ollamaModels } from '../../gate/council/ollama.ts';
import { PASSES_NEEDED } from '../../gate/council/tally.ts';
import { tell } from '../terminal.ts';

export type CouncilChoice = 'agents' | typeof HOST_SEAT | 'none';

const MOST_SEATS = 3;
const LOOK_MS = 2000;

interface Situation {
  config: Config;
  /** The agents that are installed and logged in. */
  ready: string[];
  hasOpenClaw: boolean;
  chosen: CouncilChoice | undefined;
  /** Undefined where nobody can be asked. */
  ask(message: string): Promise<boolean | undefined>;
}

/** The seats to set, if any. A council costs money and allows actions, so only a person's yes seats one. */
export async function councilSeats({
  config,
  ready,
  hasOpenClaw,
  chosen,
  ask,
}: Situation): Promise<{ agent: string }[] | undefined> {
  const sitters = { agents: ready.slice(0, MOST_SEATS), [HOST_SEAT]: [HOST_SEAT], none: [] };
  if (chosen === 'agents' && ready.length === 0) {
    throw new DeputyError('input', 'No agent is ready to sit on the council. Run `deputy login`, then this again.');
  }
  if (chosen) return seatsFor(sitters[chosen]);
  const offers = [...(ready.length > 0 ? (['agents'] as const) : []), ...(hasOpenClaw ? ([HOST_SEAT] as const) : [])];
  if (offers.length === 0 || !(await lacksCouncil(config))) return undefined;
  for (const offer of offers) {
    const who = offer === 'agents' ? sitters.agents.join(' and ') : "OpenClaw's own model";
    const answer = await ask(
      `There is no Ollama. Let ${who} vote on risky actions, so that fewer reach you? Votes are billed.`,
    );
    if (answer) return seatsFor(sitters[offer]);
    if (answer !== undefined) continue;
    const flags = offers.map((one) => `\`deputy init --council ${one}\``).join(' or ');
    tell(`There is no Ollama, so you decide every risky action. For a council without it: ${flags}.`);
    return undefined;
  }
  // They have said no, and need not be asked at the next run.
  return [];
}

/** One seat could never allow anything, so a lone sitter is asked twice. */
function seatsFor(names: string[]): { agent: string }[] {
  return (names.length === 1 ? Array<string>(PASSES_NEEDED).fill(names[0] ?? '') : names).map((agent) => ({ agent }));
}

/** The council is as it came, and nothing answers where Ollama would. */
async function lacksCouncil({ gate: { council } }: Config): Promise<boolean> {
  if (JSON.stringify(council.seats) !== JSON.stringify(defaultConfig().gate.council.seats)) return false;
  return ollamaModels(council.endpoint, AbortSignal.timeout(LOOK_MS)).then(
    () => false,
    (error) => error instanceof NoOllama,
  );
}
