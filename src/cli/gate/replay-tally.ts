import type { Verdict } from '../../core/action.ts';

export interface Report {
  runs: number;
  calls: number;
  /** The runs with a question. */
  asked: number;
  questions: number;
  /** Outward acts, which wait for the result card. */
  noted: number;
  /** Calls that nobody may allow, and so nobody is asked about. */
  refused: number;
  about: { rule: string; example: string; runs: number; questions: number }[];
  /** `runs` are those that would not have asked at all. */
  grants: { project: string; grants: string[]; runs: number; questions: number }[];
}

interface Topic {
  first: Verdict;
  project: string;
  runs: Set<string>;
  questions: number;
}

/** Counts verdicts by run. */
export class Tally {
  /** For each run, the grants that its questions need. An empty name stands for a question that no grant covers. */
  readonly #needs = new Map<string, Set<string>>();
  readonly #rules = new Map<string, Topic>();
  readonly #grants = new Map<string, Topic>();
  readonly #counts = { calls: 0, questions: 0, noted: 0, refused: 0 };

  add({ run, workspace }: { run: string; workspace: string }, verdict: Verdict): void {
    const needs = this.#needs.get(run) ?? new Set();
    this.#needs.set(run, needs);
    this.#counts.calls++;
    if (verdict.tier < 'L3') return;
    if (verdict.outward || verdict.forbidden) return void this.#counts[verdict.outward ? 'noted' : 'refused']++;
    this.#counts.questions++;
    const count = (topics: Map<string, Topic>, key: string): void => {
      const topic = topics.get(key) ?? { first: verdict, project: workspace, runs: new Set(), questions: 0 };
      topics.set(key, { ...topic, runs: topic.runs.add(run), questions: topic.questions + 1 });
    };
    const grant = verdict.grants && !verdict.leavesSandbox ? `${workspace}\0${verdict.grants}` : '';
    needs.add(grant);
    count(this.#rules, verdict.rules[0] ?? '');
    if (grant) count(this.#grants, grant);
  }

  report(): Report {
    const about = [...this.#rules].map(([rule, { first, runs, questions }]) => ({
      rule,
      example: first.reason,
      runs: runs.size,
      questions,
    }));
    const grants = [...this.#grants.values()].map(({ first, project, runs, questions }) => ({
      project,
      grants: first.grants ?? [],
      runs: [...runs].filter((run) => this.#needs.get(run)?.size === 1).length,
      questions,
    }));
    const asked = [...this.#needs.values()].filter(({ size }) => size > 0).length;
    return { runs: this.#needs.size, asked, ...this.#counts, about: mostFirst(about), grants: mostFirst(grants) };
  }
}

function mostFirst<Row extends { runs: number; questions: number }>(rows: Row[]): Row[] {
  return rows.sort((a, b) => b.runs - a.runs || b.questions - a.questions);
}
