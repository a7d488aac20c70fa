import type { AgentStatus } from '../core/agent.ts';
import type { CheckReport } from '../core/checks.ts';
import type { Config } from '../core/config.ts';
import type { Subject } from '../core/panel.ts';
import type { Language } from '../core/route.ts';

/** Who can take a seat, as it stood when the workflow began. */
export interface Lineup {
  ready: string[];
  skipped: ({ agent: string } & Pick<AgentStatus, 'state' | 'detail'>)[];
  /** The job's own agent, which writes its code. */
  author: string;
  timeoutMs: number;
  autonomy: Config['autonomyMode'];
  language: Language;
}

export interface Citation {
  file: string;
  line: number;
}

export interface Document {
  /** The file's name, without its ending. */
  name: string;
  /** The contents, by ending. */
  files: { md: string } & Record<string, string>;
  facts: string[];
  /** For the card, in the models' words. */
  summary: string;
  shortfall?: string;
}

/** The part of `JobContext` that workflows with several seats need. */
export interface PanelSteps {
  /** `also` is an agent to seat first, whether or not the configuration lists it. */
  lineup(name: string, also?: string): Promise<Lineup>;
  /** The subject as a patch or as numbered lines, cut to what a prompt can hold. Empty if there is nothing in it. */
  show(name: string, subject: Subject): Promise<string>;
  /** For each citation, its path from the project's root if that file has that line, and otherwise null. */
  locate(name: string, citations: Citation[]): Promise<(string | null)[]>;
  /** The commit that the job's branch stood at when this was first asked. */
  revision(name: string): Promise<string>;
  /** Like `check`, but it also runs when the job has changed nothing. */
  checkAsItStands(name: string): Promise<CheckReport | null>;
  /** Saves the files outside the project, and makes this the job's result. */
  save(name: string, document: Document): Promise<void>;
  /** The Markdown that was saved last. */
  saved(name: string): Promise<string>;
  /** Stops the job. Once it is resumed, this returns. */
  halt(name: string): Promise<void>;
}
