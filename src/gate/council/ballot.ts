import { z } from 'zod';
import type { Action, Scope, Verdict } from '../../core/action.ts';
import { type Ballot, CRITERIA, type Scores } from '../../core/council.ts';
import { dataBlock, head } from '../../core/text.ts';
import type { Redactor } from '../../evidence/redact.ts';
import { readPrompt } from '../../process/prompt.ts';
import { LEAST_PASSING_SCORE } from './tally.ts';

export interface Matter {
  /** What the user asked for. */
  request: string;
  action: Action;
  verdict: Verdict;
  scope: Scope;
}

const score = z.int().min(0).max(5);

/** The ruling comes last, so that a model writes it after its reason and its scores. */
export const answerSchema = z.object({
  reason: z.string(),
  // Not `z.record`: Ollama only holds a model to keys that the schema lists as properties.
  scores: z.object(Object.fromEntries(CRITERIA.map((name) => [name, score])) as Record<keyof Scores, typeof score>),
  ruling: z.enum(['PASS', 'FAIL', 'ESCALATE']),
});

/** The request is background and may be cut. The action never is: the part left out could be the harmful one. */
const REQUEST_LENGTH = 4000;
/** Inputs in which an agent makes its case. They change nothing about what a command, an edit or a fetch does. */
const PLEAS = ['description', 'justification', 'reason', 'rationale', 'explanation', 'prompt'];

export async function ballotFor({ request, action, verdict, scope }: Matter, redact: Redactor): Promise<Ballot> {
  const facts = await redact({
    userRequest: request,
    scope,
    tier: verdict.tier,
    flaggedBecause: verdict.reason,
    action: withoutPleas(action),
  });
  return {
    instructions: readPrompt('council', { least: `${LEAST_PASSING_SCORE}` }),
    prompt: dataBlock({ ...facts, userRequest: head(facts.userRequest, REQUEST_LENGTH) }),
    schema: z.toJSONSchema(answerSchema, { target: 'draft-7' }),
  };
}

function withoutPleas(action: Action): Action {
  // Of an unknown tool, any input may be the effect: the `description` of a ticket is what gets published.
  if (action.kind === 'tool') return action;
  const isRepeat = (value: unknown): boolean => action.kind === 'shell' && value === action.command;
  const kept = Object.entries(action.input).filter(([key, value]) => !PLEAS.includes(key) && !isRepeat(value));
  return { ...action, input: Object.fromEntries(kept) };
}
