import type { Question } from '../core/agent.ts';
import type { Brief } from '../core/brief.ts';
import type { CheckReport } from '../core/checks.ts';
import type { Subject } from '../core/panel.ts';
import type { Standing } from './gsd/standing.ts';
import type { PanelSteps } from './panel-steps.ts';

export interface AgentStep {
  /** Follow-ups that the user has sent are added to it. */
  prompt: string;
  /** The method's own text, added to the project's instructions. */
  instructions: string;
  /** Holds the agent to reading, and to writing files in these folders of the clone. By default it works freely. */
  writesOnly?: string[];
}

/** One of several agents that are asked side by side, each in a new session of its own. */
export interface Seat extends AgentStep {
  agent: string;
  timeoutMs: number;
  /** Whether its last words are an answer at all. */
  isSense?(text: string): boolean;
}

/**
 * A seat that hangs, dies or is over its quota costs only that seat. `problem` is the agent's own message, or
 * one of `nonsense`, `timeout`, `limit` and `budget`.
 */
export type SeatResult = { text: string } | { problem: string };

/**
 * All that a method sees of a job. Each call is a durable step, whose name must be unique in the request: after a restart
 * or a wait the method runs again from the top, and finished steps return what they returned before. A step that ends the job
 * (a failure, the time limit, a stop) throws, and the method lets that pass. A `DeputyError` of its own fails the job.
 */
export interface JobContext extends PanelSteps {
  /** The task, then its context. */
  request: string;
  /** What the workflow's `admit` settled, and the text that it prepared, if any. */
  brief: Brief;
  prepared: string;
  /** As they were given. The workflow's own schema fills in the defaults. */
  options: Record<string, unknown>;
  subject: Subject;
  /** False if the clone holds no project, or holds uncommitted work of the owner's that a merge must not carry. */
  canBuild: boolean;
  /** How often failing checks may go back to the agent. */
  repairs: number;
  /** Lets the job's agent work until it has nothing left to do. Returns its last words. */
  agent(name: string, step: AgentStep): Promise<string>;
  /** Returns the seats' last words, in their order. */
  seats(name: string, seats: Seat[]): Promise<SeatResult[]>;
  /** Stores the work on the job's branch and runs the project's checks on it. Null if nothing changed. */
  check(name: string): Promise<CheckReport | null>;
  /** Stores the work on the job's branch, unchecked. Returns the paths that have changed. */
  keep(name: string): Promise<string[]>;
  /**
   * Gives the clone what the owner has committed since the job's last task, and their files in `ignored`, a folder that
   * git may ignore. Returns a commit that conflicts with the job's work.
   */
  catchUp(name: string, ignored: string): Promise<string | null>;
  /** What GSD's state files in the clone say now. */
  standing(name: string): Promise<Standing | null>;
  /** Waits for the user, with no agent running. */
  ask(name: string, question: Question): Promise<string>;
  /** Sets what the result card says, in place of the agent's last words. */
  report(name: string, text: string): Promise<void>;
}
