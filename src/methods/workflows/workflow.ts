import type { Config } from '../../core/config.ts';
import type { Project } from '../../core/work.ts';
import type { JobContext } from '../context.ts';

/** A request as it stands before anything is stored or spawned. */
export interface MethodRequest {
  task: string;
  project: Project;
  agent: string;
  config: Config;
  /** What the agent will inherit, which says where its skills are installed. */
  env: Record<string, string>;
}

/** The steps of a method. `instructions` is the text of the method's file. */
export interface Workflow {
  /** Throws a `DeputyError` that names the fix to refuse the request. No job is made then. */
  admit?(request: MethodRequest): void | Promise<void>;
  run(job: JobContext, instructions: string): Promise<void>;
  /** Takes the follow-ups that come after `run`, in steps named after `name`. By default they are built and checked. */
  followUp?(job: JobContext, instructions: string, name: string): Promise<void>;
}
