import { CLOUD_RULES } from './cloud.ts';
import { CREDENTIAL_RULES } from './credentials.ts';
import { DATABASE_RULES } from './databases.ts';
import { DEPUTY_RULES } from './deputy.ts';
import { FILE_RULES } from './files.ts';
import { GIT_RULES } from './git.ts';
import { MACHINE_RULES } from './machine.ts';
import { NETWORK_RULES } from './network.ts';
import { PACKAGE_RULES } from './packages.ts';
import type { Rule } from './rule.ts';
import { SERVICE_RULES } from './services.ts';
import { SHELL_RULES } from './shell.ts';
import { TOOL_RULES } from './tools.ts';

export const RULES = {
  ...FILE_RULES,
  ...SHELL_RULES,
  ...NETWORK_RULES,
  ...CREDENTIAL_RULES,
  ...MACHINE_RULES,
  ...GIT_RULES,
  ...PACKAGE_RULES,
  ...CLOUD_RULES,
  ...DATABASE_RULES,
  ...SERVICE_RULES,
  ...DEPUTY_RULES,
  ...TOOL_RULES,
};

export type RuleId = keyof typeof RULES;

export function ruleEntries(): [RuleId, Rule][] {
  return Object.entries(RULES) as [RuleId, Rule][];
}

export function builtInRule(id: string): Rule | undefined {
  return Object.hasOwn(RULES, id) ? RULES[id as RuleId] : undefined;
}
