import { homedir } from 'node:os';
import { z } from 'zod';
import type { Scope, Verdict } from '../../core/action.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import { readConfigOrDefaults } from '../../store/config-file.ts';
import { assertOneSource, mapJsonLines, printJsonLines } from '../json-lines.ts';
import { type JsonOption, print, textOf } from '../terminal.ts';
import { Rehearsal, type Site } from './rehearsal.ts';

export interface CheckOptions extends JsonOption {
  scope: Scope;
  cwd?: string;
  jsonl?: string;
}

const text = z.string().nullish();
const rowSchema = z
  .object({
    command: text,
    tool: text,
    input: z.record(z.string(), z.unknown()).nullish(),
    cwd: text,
    workspace: text,
    home: text,
    remote: text,
  })
  .refine((row) => typeof row.command === 'string' || (row.tool && row.input), {
    message: 'Give "command", or "tool" with its "input"',
  });

/** Classifies commands and tool calls with the user's own rules. It runs nothing, and needs no runner. */
export async function checkCommands(paths: DeputyPaths, parts: string[], options: CheckOptions): Promise<void> {
  assertOneSource(parts, options.jsonl, 'a command');
  const rehearsal = new Rehearsal(paths, readConfigOrDefaults(paths.config));
  const home = homedir();

  function check(row: z.infer<typeof rowSchema>): Pick<Verdict, 'tier' | 'rules' | 'reason'> {
    const { command, tool, input, cwd, workspace } = row;
    const call = tool && input ? { tool, input } : { tool: 'Bash', input: { command } };
    const site: Site = {
      scope: tool && options.scope === 'job' ? 'sandbox' : rehearsal.scopeOfCommands(options.scope),
      workspace: workspace || cwd || options.cwd || '.',
      home: row.home || home,
      remote: row.remote ?? undefined,
    };
    const { tier, rules, reason } = rehearsal.judge({ ...call, cwd: (workspace && cwd) || '.' }, site);
    return { tier, rules, reason };
  }

  if (options.jsonl) return printJsonLines(await mapJsonLines(options.jsonl, rowSchema, check));
  const verdict = check({ command: await textOf(parts) });
  print(options, verdict, `${verdict.tier}  ${verdict.reason}\nRules: ${verdict.rules.join(', ') || 'none'}`);
}
