import { type Leak, leakList } from '../../core/leak.ts';
import type { AgentStep, JobContext } from '../../methods/context.ts';
import { readPrompt } from '../../process/prompt.ts';
import { comparisonBase } from '../../workspace/collect.ts';
import { headOf, startOf } from '../job/parts.ts';
import type { Job } from '../job/state.ts';
import { without } from './job-secrets.ts';
import type { Step } from './step.ts';
import type { Workspaces } from './workspaces.ts';

/** The second is for an agent that deleted the file and left it in the history. */
const ROUNDS = 2;
const LISTED = 30;

/** Follows every step of the agent, whatever the method, with turns in which it takes new secrets out again. */
export function handingBackSecrets(
  agent: JobContext['agent'],
  step: Step,
  workspaces: Workspaces,
): JobContext['agent'] {
  /** What the agent has chosen to keep, such as a fixture, is a matter for a person. */
  let kept: Leak[] = [];

  async function findingsIn(job: Job): Promise<{ head: string; leaks: Leak[]; base: string } | null> {
    const leaks = job.workspace.work?.secrets ?? [];
    if (leaks.length === 0) return null;
    return { head: headOf(job), leaks, base: await comparisonBase(workspaces.of(job), startOf(job), headOf(job)) };
  }

  return async (name: string, agentStep: AgentStep) => {
    let words = await agent(name, agentStep);
    for (let round = 1, toldAt = ''; ; round++) {
      const found = await step(`${name}/secrets-${round}`, findingsIn);
      if (!found || without(found.leaks, kept).length === 0) return words;
      if (found.head === toldAt || round > ROUNDS) {
        kept = found.leaks;
        return words;
      }
      toldAt = found.head;
      const prompt = readPrompt('secrets', { findings: leakList(found.leaks, LISTED), base: found.base });
      words = await agent(`${name}/remove-secrets-${round}`, { ...agentStep, prompt });
    }
  };
}
