import { type Action, describeAction, type Verdict } from '../core/action.ts';
import type { GateMode } from '../core/config.ts';
import type { Authority, Judgement } from '../core/events.ts';
import { type Caller, conversationOf } from '../core/job.ts';
import { digest } from '../evidence/chain.ts';
import type { Redactor } from '../evidence/redact.ts';
import { excerpt } from './excerpt.ts';

const LOGGED_ACTION_LENGTH = 2000;

export interface Permission {
  allowed: boolean;
  by: Authority;
}

/** Where the log keeps the assistant's own tool calls in this conversation. */
export function hostStream(caller: Caller): string {
  return `host:${conversationOf(caller)}`;
}

/** What the verdict and the mode settle by themselves. Null means that the council or a person must decide. */
export function ruleAlone(verdict: Verdict, mode: GateMode): Permission | null {
  if (verdict.outward) return { allowed: true, by: 'note' };
  if (verdict.forbidden) return { allowed: false, by: 'policy' };
  if (verdict.tier <= 'L2') return { allowed: true, by: 'policy' };
  return mode === 'enforce' ? null : { allowed: true, by: mode };
}

/** Binds an approval to the exact action. Only the agent's caption for it is left out, which changes no effect. */
export function actionDigest(action: Action): string {
  const { description, ...rest } = action.input;
  return digest({ ...action, input: action.kind === 'shell' ? rest : { ...rest, description } });
}

/** The part of the record that is known before anyone decides. */
export async function describeJudged(
  action: Action,
  { tier, rules, reason }: Verdict,
  redact: Redactor,
): Promise<Omit<Judgement, 'allowed' | 'by' | 'unsandboxed'>> {
  const text = await excerpt(describeAction(action), LOGGED_ACTION_LENGTH, redact);
  return { tool: action.tool, action: text, digest: actionDigest(action), tier, rules, reason };
}
