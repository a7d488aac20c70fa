import type { Route } from '../core/route.ts';
import { languageOf } from './language.ts';

const ORDER = /^(?:please |pls )?(?:fix|add|rename|change|refactor|implement|update|remove)\b|^(?:帮我|把|给|修)/i;
const FILE = /\w\.(?:[jt]sx?|py|go|rs|json|ya?ml|md)\b/;

export function route(message: string, { threshold }: { threshold: number; projects?: string[] }): Route {
  const namesFile = FILE.test(message);
  const score = ORDER.test(message.trim()) && namesFile ? 0.9 : 0;
  const tier = namesFile ? 'simple' : 'medium';
  const reason = languageOf(message) === 'zh' ? '范围明确的改动' : 'a change with a clear scope';
  return { route: score >= threshold ? tier : 'chat', tier, score, reason };
}
