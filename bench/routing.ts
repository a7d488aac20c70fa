// Usage: node bench/routing.ts [data folder]. The folder's routing.jsonl is measured beside our own sets.
import { existsSync, globSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { defaultConfig } from '../src/core/config.ts';
import { route } from '../src/routing/route.ts';

const settings = defaultConfig().routing;
/** Ten times the text may take twice ten times as long before it counts as worse than linear. */
const MOST_RATIO = 20;
const SHAPES = {
  prose: 'please fix the flaky login test in auth.ts, and then ',
  Chinese: '把登录接口的超时改成六十秒然后',
  'one word': 'a',
  punctuation: '"`\'(./',
};

function accuracy(file: string): boolean {
  const rows = readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as { message: string; route: string })
    .map((row) => ({ wanted: row.route, got: route(row.message, settings).route }));
  const chats = rows.filter(({ wanted }) => wanted === 'chat');
  const jobs = rows.filter(({ wanted }) => wanted !== 'chat');
  const falseStarts = chats.filter(({ got }) => got !== 'chat').length;
  const claimed = jobs.filter(({ got }) => got !== 'chat').length;
  const right = jobs.filter(({ wanted, got }) => wanted === got).length;
  console.log(
    `${basename(file)}: false starts ${falseStarts}/${chats.length}, claimed ${share(claimed, jobs.length)}, right tier ${share(right, claimed)}`,
  );
  return falseStarts === 0 && claimed >= 0.6 * jobs.length && right >= 0.75 * claimed;
}

function share(part: number, whole: number): string {
  return `${part}/${whole} (${Math.round((100 * part) / whole)}%)`;
}

/** The fastest of many runs, which is the one least disturbed by other work. */
function millisecondsFor(unit: string, length: number): number {
  const message = unit.repeat(Math.ceil(length / unit.length));
  const runs = Array.from({ length: 50 }, () => {
    const start = performance.now();
    route(message, settings);
    return performance.now() - start;
  });
  return Math.min(...runs);
}

function scaling([name, unit]: [string, string]): boolean {
  const ratios = [300, 3000, 30_000].map(
    (length) => millisecondsFor(unit, 10 * length) / millisecondsFor(unit, length),
  );
  const shown = ratios.map((ratio) => `${ratio.toFixed(1)}x`).join(', ');
  console.log(`${name}: ten times 300, 3,000 and 30,000 characters take ${shown} as long`);
  return ratios.every((ratio) => ratio <= MOST_RATIO);
}

const given = process.argv.slice(2, 3).map((folder) => join(folder, 'routing.jsonl'));
for (const file of given.filter((one) => !existsSync(one))) console.log(`${file} is absent, so it is not measured.`);
const files = [...given.filter(existsSync), ...globSync(join(import.meta.dirname, 'data/routing*.jsonl')).toSorted()];
const met = [...files.map(accuracy), ...Object.entries(SHAPES).map(scaling)];
process.exitCode = met.every(Boolean) ? 0 : 1;
