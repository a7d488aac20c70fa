import { existsSync } from 'node:fs';
import type { GateMode } from '../../core/config.ts';
import { messageOf } from '../../core/errors.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import { createRedactor, type Redactor, secretsIn } from '../../evidence/redact.ts';
import { createPolicy, type Policy } from '../../policy/classify.ts';
import { SettingsFile } from '../../runner/settings.ts';

/** How OpenClaw's own tools are to be treated now. */
export interface HostSettings {
  mode: GateMode;
  policy: Policy;
  redact: Redactor;
  /** What is wrong with the configuration, with the fix. */
  problem: string | null;
}

/** Follows the configuration on disk, and never throws: the assistant needs an answer while the file is broken too. */
export function hostSettings(paths: DeputyPaths): () => HostSettings {
  let file: SettingsFile | undefined;
  let builtIn: Pick<HostSettings, 'policy' | 'redact'> | undefined;
  return () => {
    try {
      file ??= new SettingsFile(paths);
      const { config, policy, redact } = file.current();
      return { mode: config.gate.host, policy, redact, problem: null };
    } catch (error) {
      const last = file?.lastGood();
      builtIn ??= { policy: createPolicy([]), redact: createRedactor(secretsIn(process.env)) };
      const { policy, redact } = last ?? builtIn;
      // With no file and no earlier mode, Deputy is installed and not set up yet.
      const mode = last?.config.gate.host ?? (existsSync(paths.config) ? 'enforce' : 'audit');
      return { mode, policy, redact, problem: messageOf(error) };
    }
  };
}
