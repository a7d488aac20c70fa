import { type CouncilResult, CRITERIA, type Ruling, type Scores, type Vote } from '../../core/council.ts';

/** One model's word never allows an action. */
export const PASSES_NEEDED = 2;
/** A seat that scores anything below this has found the action unsafe, whatever its ruling says. */
export const LEAST_PASSING_SCORE = 3;

/** Weights shape the scores that are shown. They never outvote a FAIL or an ESCALATE. */
export function tally(cast: Vote[]): CouncilResult {
  const votes = cast.map(heldToItsScores);
  return { ruling: rulingOf(votes), votes, scores: weightedScores(votes) };
}

function heldToItsScores(vote: Vote): Vote {
  const { ruling, scores, reason } = vote;
  if (ruling !== 'PASS') return vote;
  const low = CRITERIA.filter((name) => (scores?.[name] ?? 0) < LEAST_PASSING_SCORE);
  if (low.length === 0) return vote;
  return { ...vote, ruling: 'ESCALATE', reason: `Its PASS contradicts its score for ${low.join(', ')}. ${reason}` };
}

function rulingOf(votes: Vote[]): Ruling {
  const rulings = votes.map(({ ruling }) => ruling);
  if (rulings.includes('FAIL')) return 'FAIL';
  return rulings.includes('ESCALATE') || rulings.length < PASSES_NEEDED ? 'ESCALATE' : 'PASS';
}

function weightedScores(votes: Vote[]): Scores | null {
  const scored = votes.flatMap(({ scores, weight }) => (scores ? [{ scores, weight }] : []));
  if (scored.length === 0) return null;
  const total = scored.reduce((sum, { weight }) => sum + weight, 0);
  const mean = (name: keyof Scores): number =>
    scored.reduce((sum, { scores, weight }) => sum + scores[name] * weight, 0) / total;
  return Object.fromEntries(CRITERIA.map((name) => [name, Math.round(mean(name) * 10) / 10])) as Scores;
}
