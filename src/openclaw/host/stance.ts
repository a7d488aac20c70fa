import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import type { GateMode } from '../../core/config.ts';
import { messageOf } from '../../core/errors.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import { createRedactor, type Redactor, secretsIn } from '../../evidence/redact.ts';
import { createPolicy, type Policy } from '../../policy/classify.ts';
import { SettingsFile } from '../../runner/settings.ts';

/** How OpenClaw's own tools are to be treated now. */
export interface Stance {
  mode: GateMode;
  policy: Policy;
  redact: Redactor;
  /** What is wrong with the configuration, with the fix. */
  problem: string | null;
}

/** Follows the configuration on disk, and never throws: the assistant needs an answer while the file is broken too. */
export function stanceReader(paths: DeputyPaths): () => Stance {
  let file: SettingsFile | undefined;
  let builtIn: Pick<Stance, 'policy' | 'redact'> | undefined;
  return () => {
    try {
      file ??= new SettingsFile(paths);
      const { config, policy, redact } = file.current();
      return { mode: config.gate.host, policy, redact, problem: null };
    } catch (error) {
      const last = file?.lastGood();
      builtIn ??= { policy: createPolicy([]), redact: createRedactor(secretsIn(process.env)) };
      const { policy, redact } = last ?? builtIn;
      return { mode: intendedMode(paths.config, last?.config.gate.host), policy, redact, problem: messageOf(error) };
    }
  };
}

/** The mode that a broken file asks for. In doubt, that is `enforce`. */
function intendedMode(configFile: string, lastGood: GateMode | undefined): GateMode {
  // With no earlier mode, Deputy is installed and not set up yet.
  if (!existsSync(configFile)) return lastGood ?? 'audit';
  let text: string;
  try {
    text = readFileSync(configFile, 'utf8');
  } catch {
    return 'enforce';
  }
  // This parser steps over syntax errors.
  const stated: unknown = parse(text)?.gate?.host;
  if (stated !== undefined) return stated === 'audit' || stated === 'disabled' ? stated : 'enforce';
  // The key itself may be what is misspelled or misplaced, or the file may be in UTF-16.
  const rest = text.replaceAll('\0', '').replace(/"jobs"\s*:\s*"enforce"/, '');
  return lastGood === 'enforce' || /enforce/i.test(rest) ? 'enforce' : 'audit';
}
