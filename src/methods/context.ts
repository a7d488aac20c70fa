import type { CheckReport } from '../core/work.ts';

export interface AgentStep {
  /** Follow-ups that the user has sent are added to it. */
  prompt: string;
  /** The method's own text, added to the project's instructions. */
  instructions: string;
}

/**
 * All that a method sees of a job. Each call is a durable step, whose name must be unique in the job: after a restart
 * the method runs again from the top, and finished steps return what they returned before. A step that ends the job
 * (a failure, the time limit, a stop) throws, and the method lets that pass.
 */
export interface JobContext {
  /** The task, then its context. */
  request: string;
  /** How often failing checks may go back to the agent. */
  repairs: number;
  /** Lets the agent work until it has nothing left to do. Returns its last words. */
  agent(name: string, step: AgentStep): Promise<string>;
  /** Stores the work on the job's branch and runs the project's checks on it. Null if nothing changed. */
  check(name: string): Promise<CheckReport | null>;
}
