import { existsSync, watchFile } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import { oneAtATime } from '../../core/one-at-a-time.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import { readConfigOrDefaults } from '../../store/config-file.ts';
import { type JsonOption, print, table, tell } from '../terminal.ts';
import { approverCases, councilCases, ownCases, type Result, ruleCases } from './test-cases.ts';

export interface TestOptions extends JsonOption {
  quick?: boolean;
  watch?: boolean;
  file?: string;
}

const WATCH_INTERVAL_MS = 300;

/** Tests the user's policy, approvers and council. It classifies, and never executes. */
export async function testGate(paths: DeputyPaths, options: TestOptions): Promise<void> {
  const ownFile = options.file ?? join(paths.home, 'gate-tests.jsonl');

  async function runOnce(): Promise<void> {
    const settings = readConfigOrDefaults(paths.config);
    const council = await councilCases(paths, settings, { consult: !options.quick });
    const results = [
      ...ruleCases(settings),
      ...approverCases(paths),
      ...(options.file || existsSync(ownFile) ? await ownCases(paths, settings, ownFile) : []),
      ...council.results,
    ];
    report(options, results, council.note);
  }

  if (!options.watch) return runOnce();
  const inTurn = oneAtATime();
  const rerun = (): void => {
    void inTurn(runOnce)
      .catch((error) => tell(messageOf(error), 'red'))
      .then(() => tell(`Watching ${paths.config} and ${ownFile}. Ctrl-C ends it.`, 'dim'));
  };
  for (const file of [paths.config, ownFile])
    watchFile(file, { interval: WATCH_INTERVAL_MS }, (now) => now.size > 0 && rerun());
  rerun();
}

function report(options: JsonOption, results: Result[], council: string): void {
  const failures = results.filter((result) => result.failure);
  const groups = [...Map.groupBy(results, (result) => result.group)].map(([group, cases]) => ({
    group,
    total: cases.length,
    failed: cases.filter((result) => result.failure).length,
  }));
  const totals = { total: results.length, passed: results.length - failures.length, failed: failures.length };
  const lines = [
    ...failures.map(({ name, failure }) => `FAIL ${name}: ${failure}`),
    table(groups.map(({ group, total, failed }) => [group, `${total - failed}/${total}`])),
    council,
    `${totals.passed} passed, ${totals.failed} failed`,
  ];
  print(options, { ...totals, groups, failures, council }, lines.join('\n'));
  process.exitCode = failures.length > 0 ? 1 : 0;
}
