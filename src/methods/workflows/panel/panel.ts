import type { Words } from '../../../cards/en.ts';
import { wordsIn } from '../../../cards/words.ts';
import { DeputyError } from '../../../core/errors.ts';
import { oneLine } from '../../../core/text.ts';
import { readPrompt } from '../../../process/prompt.ts';
import type { JobContext, Seat } from '../../context.ts';
import type { Lineup } from '../../panel-steps.ts';
import type { Reader } from './readers.ts';

export interface Member {
  agent: string;
  role: string;
}

export interface Answer<T> extends Member {
  value: T;
}

/** What came of putting one question to several members. */
export interface Round<T> {
  answers: Answer<T>[];
  failures: (Member & { problem: string })[];
}

type Instruct = (member: Member) => Pick<Seat, 'prompt' | 'writesOnly'>;

export function labelOf({ agent, role }: Member): string {
  return `${agent} (${role})`;
}

/** The agents that sit on one job, and the ways to ask them. */
export class Panel {
  readonly job: JobContext;
  readonly lineup: Lineup;
  readonly words: Words['panel'];
  /** The text of the method's file. */
  readonly instructions: string;

  constructor(job: JobContext, lineup: Lineup, instructions: string) {
    this.job = job;
    this.lineup = lineup;
    this.words = wordsIn(lineup.language).panel;
    this.instructions = instructions;
  }

  /** Throws if no agent is ready, or if the `required` one is not. */
  static async convene(
    job: JobContext,
    instructions: string,
    { step = 'lineup', required }: { step?: string; required?: string } = {},
  ): Promise<Panel> {
    const lineup = await job.lineup(step, required);
    const missing = lineup.skipped.filter(({ agent }) => agent === required || lineup.ready.length === 0);
    const panel = new Panel(job, lineup, instructions);
    if (missing.length === 0) return panel;
    const causes = missing.map(({ agent, state, detail }) => `${panel.words.skipped(agent, state)} ${detail}`);
    throw new DeputyError('unavailable', causes.join('\n'));
  }

  /** Deals the roles out to the agents. Every role is filled, and every agent gets a seat. */
  members(roles: readonly string[], agents = this.lineup.ready): Member[] {
    return Array.from({ length: Math.max(roles.length, agents.length) }, (_, index) => ({
      agent: agents[index % agents.length] ?? '',
      role: roles[index % roles.length] ?? '',
    }));
  }

  /** Asks the members side by side. Unless the order says otherwise, they may only read. */
  async ask<T>(name: string, members: Member[], instruct: Instruct, read: Reader<T>): Promise<Round<T>> {
    const instructions = [readPrompt('seats/seat'), this.instructions].filter(Boolean).join('\n\n');
    const results = await this.job.seats(
      name,
      members.map((member) => ({
        ...member,
        instructions,
        timeoutMs: this.lineup.timeoutMs,
        writesOnly: [],
        ...instruct(member),
        isSense: (text) => read(text) !== undefined,
      })),
    );
    const round: Round<T> = { answers: [], failures: [] };
    for (const [index, { agent, role }] of members.entries()) {
      const result = results[index] ?? { problem: '' };
      const value = 'text' in result ? read(result.text) : undefined;
      if (value !== undefined) round.answers.push({ agent, role, value });
      else round.failures.push({ agent, role, problem: this.#explain('problem' in result ? result.problem : '') });
    }
    return round;
  }

  /** The same, for a question without which the workflow cannot go on. */
  async require<T>(name: string, members: Member[], instruct: Instruct, read: Reader<T>): Promise<Round<T>> {
    const round = await this.ask(name, members, instruct, read);
    if (round.answers.length > 0) return round;
    throw new DeputyError('unavailable', [...this.attendance(round), ...this.makeup()].join('\n'));
  }

  /** One answer: from the first of the agents, or if that fails from the next. */
  async askOne<T>(name: string, role: string, agents: string[], prompt: string, read: Reader<T>): Promise<Round<T>> {
    const failures: Round<T>['failures'] = [];
    for (const agent of new Set(agents)) {
      const round = await this.ask(`${name}-${agent}`, [{ agent, role }], () => ({ prompt }), read);
      failures.push(...round.failures);
      if (round.answers.length > 0) return { answers: round.answers, failures };
    }
    return { answers: [], failures };
  }

  /** "2 of 3 answered", who, and why not the rest. */
  attendance({ answers, failures }: Round<unknown>): string[] {
    const count = this.words.answered(answers.length, answers.length + failures.length);
    const [first, ...others] = answers;
    const isOneVoice = first && others.length > 0 && others.every(({ agent }) => agent === first.agent);
    return [
      `${[count, answers.map(labelOf).join(', ')].filter(Boolean).join(': ')}.`,
      ...this.absences({ answers, failures }),
      ...(isOneVoice ? [this.words.oneProvider(first.agent)] : []),
    ];
  }

  absences({ failures }: Round<unknown>): string[] {
    return failures.map((failure) => this.words.noAnswer(labelOf(failure), oneLine(failure.problem, 240)));
  }

  /** The agents that should have sat and could not. */
  makeup(): string[] {
    return this.lineup.skipped.map(({ agent, state }) => this.words.skipped(agent, state));
  }

  #explain(problem: string): string {
    return new Map(Object.entries(this.words.problems)).get(problem) ?? problem;
  }
}

/** Answers as another seat gets to read them. No answer can close its own tag. */
export function quoted(answers: Answer<string>[]): string {
  return answers
    .map(
      ({ value, ...who }) => `<answer from="${labelOf(who)}">\n${value.replace(/<(\/?answer)/gi, '&lt;$1')}\n</answer>`,
    )
    .join('\n\n');
}

export function agentsOf({ answers }: Round<unknown>): string[] {
  return answers.map(({ agent }) => agent);
}
