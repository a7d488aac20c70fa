import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { z } from 'zod';
import type { Scope, Verdict } from '../../core/action.ts';
import { type DeputyPaths, expandHome } from '../../core/paths.ts';
import { createPolicy } from '../../policy/classify.ts';
import type { Place } from '../../policy/place.ts';
import { type Entry, placeOnDisk } from '../../process/place.ts';
import { readConfigOrDefaults } from '../../store/config-file.ts';
import { textOf } from '../job-commands.ts';
import { assertOneSource, printJsonLines, readJsonLines } from '../json-lines.ts';
import { type JsonOption, print } from '../terminal.ts';

export interface CheckOptions extends JsonOption {
  scope: Scope;
  cwd?: string;
  jsonl?: string;
}

const rowSchema = z.object({ command: z.string(), cwd: z.string().nullish() });

/** Classifies commands with the user's own rules. It runs nothing, and needs no runner. */
export async function checkCommands(paths: DeputyPaths, parts: string[], options: CheckOptions): Promise<void> {
  assertOneSource(parts, options.jsonl, 'a command');
  const policy = createPolicy(readConfigOrDefaults(paths.config).gate.rules);
  const home = homedir();
  const places = new Map<string, Place>();
  const seen = new Map<string, Entry>();

  function check(command: string, cwd: string): Pick<Verdict, 'tier' | 'rules' | 'reason'> {
    const place =
      places.get(cwd) ??
      placeOnDisk({ scope: options.scope, workspace: resolve(expandHome(cwd, home)), paths, home, seen });
    places.set(cwd, place);
    const { tier, rules, reason } = policy.classify({ kind: 'shell', tool: 'Bash', input: {}, command }, place);
    return { tier, rules, reason };
  }

  const folder = options.cwd ?? '.';
  if (options.jsonl) {
    return printJsonLines(
      readJsonLines(options.jsonl, rowSchema).map(({ command, cwd }) => check(command, cwd || folder)),
    );
  }
  const verdict = check(await textOf(parts), folder);
  print(options, verdict, `${verdict.tier}  ${verdict.reason}\nRules: ${verdict.rules.join(', ') || 'none'}`);
}
