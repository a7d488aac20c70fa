import { z } from 'zod';
import type { SeatReply } from '../core/council.ts';
import { head, oneLine } from '../core/text.ts';
import type { Bundle } from './format.ts';

/** In hundredths, so that a score of exactly 4 never comes out a hair below. */
const WEIGHTS = { completeness: 25, precision: 20, reasoning: 25, negativeProof: 15, chain: 15 };
const DIMENSIONS = Object.keys(WEIGHTS) as (keyof typeof WEIGHTS)[];
const WIDEST_SPREAD = 2;
/** What fits a local model's context beside the instructions. */
const SHOWN_BYTES = 20_000;

const score = z.int().min(0).max(5);

export const gradeSchema = z.object({
  reason: z.string(),
  scores: z.object({ completeness: score, precision: score, reasoning: score, negativeProof: score, chain: score }),
});

type Scores = z.infer<typeof gradeSchema>['scores'];
type Verdict = 'PASS' | 'CONDITIONAL_PASS' | 'FAIL' | 'ESCALATE';

export interface Grading {
  verdict: Verdict;
  reason: string;
  score: number | null;
  scores: Scores | null;
  seats: { seat: string; weight: number; verdict: Verdict; scores: Scores | null; reason: string }[];
}

/** The seats give only scores. Every verdict is computed, so the same scores always give the same one. */
export function aggregate(replies: SeatReply<z.infer<typeof gradeSchema>>[]): Grading {
  const seats: Grading['seats'] = replies.map(({ seat, weight, answer, problem }) => ({
    seat,
    weight,
    verdict: answer ? verdictAt(total(answer.scores)) : 'ESCALATE',
    scores: answer?.scores ?? null,
    reason: oneLine(answer?.reason ?? problem ?? '', 300),
  }));
  const scored = seats.flatMap(({ weight, scores }) => (scores ? [{ weight, scores }] : []));
  if (scored.length === 0) {
    const reason = 'No hard failure, and no council seat gave scores, so a person must judge. See gate.council.seats.';
    return { verdict: 'ESCALATE', reason, score: null, scores: null, seats };
  }
  const sum = (values: number[]): number => values.toSorted((a, b) => a - b).reduce((a, b) => a + b, 0);
  const mean = (of: (scores: Scores) => number): number =>
    Math.round((100 * sum(scored.map((one) => one.weight * of(one.scores)))) / sum(scored.map((one) => one.weight))) /
    100;
  const scores = Object.fromEntries(DIMENSIONS.map((name) => [name, mean((one) => one[name])])) as Scores;
  const result = { score: mean(total), scores, seats };
  const disputed = DIMENSIONS.find((name) => {
    const given = scored.map((one) => one.scores[name]);
    return Math.max(...given) - Math.min(...given) > WIDEST_SPREAD;
  });
  const escalate = (reason: string): Grading => ({ verdict: 'ESCALATE', reason, ...result });
  if (result.score < 3) return { verdict: 'FAIL', reason: 'The score is under 3.', ...result };
  if (scored.length < seats.length) return escalate('A seat gave no scores.');
  if (disputed) return escalate(`The seats are over ${WIDEST_SPREAD} points apart on ${disputed}.`);
  if (new Set(seats.map(({ verdict }) => verdict)).size > 1) return escalate("The seats' verdicts differ.");
  return { verdict: verdictAt(result.score), reason: 'The seats agree.', ...result };
}

/** As many entries as a model can read, in order. Routine ones are the first to be left out. */
export function entriesToShow({ items }: Bundle): { entries: unknown[]; omitted: number } {
  const isRoutine = ({ content_type, content }: Bundle['items'][number]): boolean =>
    /^deputy\/(?:agent\.|job\.progress)/.test(content_type) || ((content as { tier?: string })?.tier ?? 'L4') <= 'L2';
  const ends = [...new Set([items[0], items.at(-1)])].flatMap((item) => item ?? []);
  const middle = items.slice(1, -1);
  const shown: { sequence: number }[] = [];
  let room = SHOWN_BYTES;
  for (const { sequence, content_type, content } of [
    ...ends,
    ...middle.filter((item) => !isRoutine(item)),
    ...middle.filter(isRoutine),
  ]) {
    const entry = JSON.parse(JSON.stringify({ sequence, content_type, content }, shorten));
    const size = Buffer.byteLength(JSON.stringify(entry, null, 2));
    if (size > room) continue;
    room -= size;
    shown.push(entry);
  }
  return { entries: shown.sort((a, b) => a.sequence - b.sequence), omitted: items.length - shown.length };
}

function shorten(_: string, value: unknown): unknown {
  if (typeof value === 'string') return head(value, 600);
  return Array.isArray(value) && value.length > 6 ? [...value.slice(0, 5), `and ${value.length - 5} more`] : value;
}

function total(scores: Scores): number {
  return DIMENSIONS.reduce((sum, name) => sum + WEIGHTS[name] * scores[name], 0) / 100;
}

function verdictAt(score: number): Verdict {
  return score >= 4 ? 'PASS' : score >= 3 ? 'CONDITIONAL_PASS' : 'FAIL';
}
