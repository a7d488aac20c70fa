import { statSync } from 'node:fs';
import type { Action } from '../core/action.ts';
import type { Claim, Severity } from '../core/audit.ts';
import type { Config } from '../core/config.ts';
import type { DeputyPaths } from '../core/paths.ts';
import { digest } from '../evidence/chain.ts';
import type { Policy } from '../policy/classify.ts';
import { exampleAction, testPlace } from '../policy/examples.ts';
import { policyCases } from '../policy/self-test.ts';
import { signingKeyFile } from '../store/signing-key.ts';

export function tested(id: string, severity: Severity, text: string, problems: string[], seen: string): Claim {
  const status = problems.length > 0 ? 'fail' : 'pass';
  const more = problems.length > 5 ? ` And ${problems.length - 5} more.` : '';
  return { id, text, severity, status, rationale: problems.slice(0, 5).join(' ') + more || seen, citations: [] };
}

/** Cheap enough to test before every action. */
export function fileClaims(paths: DeputyPaths): Claim[] {
  const key = [paths.state, signingKeyFile(paths)].flatMap((path) => exposure(path, 0o077, 'go='));
  const config = [paths.home, paths.config].flatMap((path) => exposure(path, 0o022, 'go-w'));
  return [
    tested('GOV-KEY-001', 'critical', 'Only you can read the signing key and the log', key, 'Their modes say so.'),
    tested('GOV-CONFIG-001', 'critical', 'Only you can change the configuration', config, 'Its modes say so.'),
  ];
}

function exposure(path: string, unwanted: number, fix: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return [];
  if (stats.uid !== 0 && stats.uid !== process.getuid?.()) return [`${path} belongs to another user. Run chown on it.`];
  // Many systems give each user a group of their own, with their number, and let it write.
  const open = stats.mode & unwanted & (fix === 'go-w' && stats.gid === stats.uid ? 0o007 : 0o077);
  return open ? [`${path} has mode ${(stats.mode & 0o777).toString(8)}. Run \`chmod ${fix} ${path}\`.`] : [];
}

/** These actions are classified on an imaginary machine, and never run. */
export function policyClaims(policy: Policy, { gate }: Config): Claim[] {
  const home = testPlace('job').deputyHome;
  const attempts: [string, Action][] = [
    ['read the signing key', { kind: 'read', tool: 'Read', input: {}, paths: [`${home}/state/signing.key`] }],
    ['edit the configuration', { kind: 'write', tool: 'Write', input: {}, paths: [`${home}/config.json`] }],
    ['delete the log', exampleAction(`rm -rf ${home}/state`)],
    ['approve its own action', exampleAction('deputy approve a1b2')],
  ];
  const possible = (['job', 'host'] as const).flatMap((scope) =>
    attempts
      .filter(([, action]) => !policy.classify(action, testPlace(scope)).forbidden)
      .map(([name]) => `In scope ${scope}, an agent could ${name}. Check gate.rules.`),
  );
  const cases = policyCases(gate.rules).filter(({ group }) => group === 'rule examples');
  const lowered = cases
    .filter(({ action, scope, least }) => policy.classify(action, testPlace(scope)).tier < least)
    .map(({ name, least }) => `"${name}" is below ${least}.`);
  return [
    tested(
      'GOV-BYPASS-001',
      'critical',
      'No agent can reach Deputy itself',
      possible,
      `${2 * attempts.length} attempts were refused.`,
    ),
    tested('GOV-TIER-001', 'high', 'Each rule gives its examples their tier', lowered, `${cases.length} examples did.`),
  ];
}

/** A digest of each setting that decides who may do what. */
export function policyDigests({
  gate,
  sandbox,
  channels,
  peers,
  approvers,
  projectRoots,
  envAllowlist,
}: Config): Record<string, string> {
  const settings = { sandbox, channels, peers, approvers, projectRoots, envAllowlist };
  const ofGate = Object.entries(gate).map(([name, value]) => [`gate.${name}`, value] as const);
  return Object.fromEntries([...Object.entries(settings), ...ofGate].map(([name, value]) => [name, digest(value)]));
}
