import type { Question } from '../../core/agent.ts';
import type { Steps } from '../jobs/engine.ts';
import type { Services } from '../services.ts';
import type { Step } from './durable-step.ts';
import { finishTurn } from './turn.ts';

/** The answer wakes the run. These looks are only for a runner that went away for good, and each costs two steps. */
const FIRST_LOOK_MS = 60_000;
const LONGEST_LOOK_MS = 12 * 3_600_000;

/** Puts a method's question to the user. The run gives up its place meanwhile, so that a pause holds up no other job. */
export async function askUser(
  services: Services,
  { step, steps }: { step: Step; steps: Steps },
  name: string,
  question: Question,
): Promise<string> {
  const { desk, redact } = services;
  for (let looks = 0; ; looks++) {
    const answer = await step(`${name}#${looks}`, async ({ id, requester, turns }, signal) => {
      const earlier = turns[name];
      if (earlier?.state === 'finished') return earlier.text;
      const ask = await desk.put(id, requester, question);
      if (ask.state === 'pending') {
        desk.settled(ask).then(steps.wake).catch(console.error);
        return null;
      }
      const words = await redact(await desk.question(id, requester, question, signal));
      await finishTurn(services, id, name, words);
      return words;
    });
    if (answer !== null) return answer;
    await steps.idle(`${name}#${looks}/idle`, Math.min(FIRST_LOOK_MS * 2 ** looks, LONGEST_LOOK_MS));
  }
}
