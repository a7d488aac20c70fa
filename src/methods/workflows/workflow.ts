import type { z } from 'zod';
import type { Brief } from '../../core/brief.ts';
import type { Config } from '../../core/config.ts';
import type { Project } from '../../core/work.ts';
import type { JobContext } from '../context.ts';
import type { Standing } from '../gsd/standing.ts';
import type { SavedPlan } from '../plans.ts';

/** A request as it stands before anything is stored or spawned. */
export interface MethodRequest {
  task: string;
  context?: string;
  project: Project;
  agent: string;
  config: Config;
  /** What the agent will inherit, which says where its skills are installed. */
  env: Record<string, string>;
  /** The project's plans that the requester may see, newest first. */
  plans(): Promise<SavedPlan[]>;
}

export interface Admitted {
  brief?: Brief;
  /** A text that the steps will need, such as a plan. It is stored as safely as the request. */
  prepared?: string;
  /** Another method, which takes the job instead. */
  method?: string;
}

/** The steps of a method. `instructions` is the text of the method's file. */
export interface Workflow {
  /** What it takes besides the request. */
  options?: z.ZodObject;
  /** In place of the usual limit on a task. */
  maxRequestBytes?: number;
  /** It also runs where no project is meant, in an empty folder. */
  project?: 'optional';
  /**
   * It judges work that exists, so its clone has the owner's uncommitted changes too. With `target` the task names a
   * file, a folder, a job or those changes; with `result` it says what a job, or the project, should have achieved.
   */
  looksAt?: 'target' | 'result';
  /** All its requests for one project go to one job, in order, which keeps its clone. */
  takesTasks?: true;
  /** Variables that its agent needs beside those that it inherits. */
  env?(inherited: Record<string, string>): Record<string, string>;
  /** Reads its progress from the clone, which then counts in place of the agent's own. */
  standing?(clone: string): Standing | null;
  /** Throws a `DeputyError` that names the fix to refuse the request. No job is made then. */
  admit?(request: MethodRequest): Admitted | void | Promise<Admitted | undefined> | Promise<void>;
  run(job: JobContext, instructions: string): Promise<void>;
  /** Takes the follow-ups that come after `run`, in steps named after `name`. By default they are built and checked. */
  followUp?(job: JobContext, instructions: string, name: string): Promise<void>;
}
