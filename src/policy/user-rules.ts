import type { Action, Scope, Verdict } from '../core/action.ts';
import { DeputyError } from '../core/errors.ts';
import type { UserRule } from '../core/user-rule.ts';
import { exampleAction, testPlace } from './examples.ts';
import { appliesIn, isForbidden, tierIn } from './findings.ts';
import type { Place } from './place.ts';
import { builtInRule } from './rules/catalog.ts';
import { tool } from './rules/rule.ts';

const MATCHERS = ['program', 'path', 'host', 'tool'] as const;
const SCOPES: Scope[] = ['job', 'host'];

/** Tells new tiers for built-in rules from new rules, and refuses an entry that is neither. */
export function splitUserRules(rules: UserRule[]): { overrides: UserRule[]; added: UserRule[] } {
  for (const rule of rules) {
    const fault = faultOf(rule, rules);
    if (fault) throw ruleError(rule, fault);
  }
  return {
    overrides: rules.filter(({ id }) => builtInRule(id)),
    added: rules.filter(({ id }) => !builtInRule(id)),
  };
}

export function checkExamples(rules: UserRule[], classify: (action: Action, place: Place) => Verdict): void {
  for (const rule of rules) {
    const matches = (example: string) =>
      classify(userExample(rule, example), testPlace(rule.scope ?? 'job')).rules.includes(rule.id);
    const missed = rule.match?.find((example) => !matches(example));
    if (missed) throw ruleError(rule, `does not match its example "${missed}". Correct the rule or the example.`);
    const hit = rule.noMatch?.find(matches);
    if (hit) throw ruleError(rule, `matches its noMatch example "${hit}". Correct the rule or the example.`);
  }
}

export function userExample(rule: UserRule, example: string): Action {
  return rule.tool ? tool(example) : exampleAction(example);
}

function faultOf(rule: UserRule, all: UserRule[]): string | undefined {
  const scopes = SCOPES.filter((scope) => appliesIn(rule, scope));
  const matchers = MATCHERS.filter((key) => rule[key] !== undefined);
  const builtIn = builtInRule(rule.id);
  if (all.some((other) => other !== rule && other.id === rule.id && scopes.some((scope) => appliesIn(other, scope)))) {
    return 'is there twice. Remove one, or give each its own id or scope.';
  }
  if (rule.args && !rule.program) return 'has "args" but no "program". Add the program that takes them.';
  if (rule.access && !rule.path) return 'has "access" but no "path". Add the path.';
  if (rule.program && /[\s/]/.test(rule.program)) return 'needs a bare name in "program". Put its arguments in "args".';
  if (rule.host && /[\s/]/.test(rule.host)) return 'needs a bare name in "host", such as "*.example.com".';
  if (!builtIn) {
    if (matchers.length === 0) {
      return 'is not built in and matches nothing. Use an id that "deputy gate check" prints, or add "program", "path", "host" or "tool".';
    }
    return matchers.length > 1 ? `has both "${matchers[0]}" and "${matchers[1]}". Write one rule for each.` : undefined;
  }
  if (matchers.length > 0) return `is built in, so it takes no "${matchers[0]}". Give your own rule another id.`;
  const locked = scopes.find((scope) => isForbidden(builtIn, scope) && rule.tier < tierIn(builtIn, { scope }));
  return locked && `is forbidden in scope "${locked}" and cannot be loosened there. Remove the entry.`;
}

function ruleError(rule: UserRule, fault: string): DeputyError {
  return new DeputyError('config', `The rule "${rule.id}" in gate.rules ${fault}`);
}
