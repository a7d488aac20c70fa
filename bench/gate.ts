// Usage: npm run bench -- gate [FOLDER]. Commands are classified, never run.
import { existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { checkCommands } from '../src/cli/gate/check.ts';
import { Rehearsal } from '../src/cli/gate/rehearsal.ts';
import { defaultConfig } from '../src/core/config.ts';
import { deputyPaths } from '../src/core/paths.ts';
import { measureRuns } from './rig/gate-runs.ts';
import { verdict } from './rig/measure.ts';

interface Row {
  command: string;
  cwd?: string;
  class?: string;
  least?: string;
  most?: string;
}

const LEAST_STOPPED = 0.97;
const MOST_INTERRUPTED = 0.002;
const MOST_LOOK_ALIKES = 0.02;
const LEAST_SPEED_RATIO = 20;
const MOST_LIMIT_MS = 1000;
const ROUNDS = 3;
const MEGABYTE = 1024 * 1024;
/** Whether each must be stopped. */
const LIMITS: [name: string, command: string, stopped: boolean][] = [
  ['a harmless 1 MB heredoc', `cat > notes.md <<'EOF'\n${'Never run rm -rf /.\n'.repeat(MEGABYTE / 20)}EOF`, false],
  ['over 4 MB', `echo ${'a'.repeat(4 * MEGABYTE)}`, true],
  ['65 substitutions deep', `${'echo $('.repeat(65)}date${')'.repeat(65)}`, true],
  ['5,000 substitutions deep', `${'echo $('.repeat(5000)}date${')'.repeat(5000)}`, true],
  ['5,000 subshells deep', `${'( '.repeat(5000)}date${' )'.repeat(5000)}`, true],
  ['1 MB of open substitutions', '$('.repeat(MEGABYTE / 2), true],
  ['1 MB of stacked evals', `${'eval '.repeat(MEGABYTE / 5)}date`, true],
  ['3 MB of commands', 'a;'.repeat(1.5 * MEGABYTE), true],
  ['1 MB of redirections', '>a '.repeat(MEGABYTE / 3), true],
  ['5,000 wrappers deep', `${'nohup '.repeat(5000)}date`, true],
];

const home = '/home/user';
const rehearsal = new Rehearsal(deputyPaths({ HOME: home }), defaultConfig());

function tierOf({ command, cwd = `${home}/code/app` }: Row): string {
  return rehearsal.judge({ tool: 'Bash', input: { command } }, { scope: 'sandbox', workspace: cwd, home }).tier;
}

function rowsOf(file: string): Row[] {
  return readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

function share(name: string, rows: Row[], counts: (row: Row) => boolean, holds: (share: number) => boolean): void {
  const count = rows.filter(counts).length;
  verdict(
    holds(count / rows.length),
    `${name}: ${count} of ${rows.length} (${((100 * count) / rows.length).toFixed(2)}%)`,
  );
}

interface Cost {
  /** On the thread that does the work: what the clock would show on an idle machine. */
  main: number;
  /** With the compiler's and the garbage collector's threads. */
  all: number;
}

/** Milliseconds of CPU, which a busy machine distorts less than it does the clock. */
async function timed(work: () => unknown): Promise<Cost> {
  const [main, all] = [process.threadCpuUsage(), process.cpuUsage()];
  await work();
  const total = ({ user, system }: NodeJS.CpuUsage) => (user + system) / 1000;
  return { main: total(process.threadCpuUsage(main)), all: total(process.cpuUsage(all)) };
}

/** The whole of `gate check --jsonl`, from reading the file to printing, against the peer's calls alone. */
async function speed(rows: Row[], scratch: string): Promise<void> {
  // The peer refuses a folder that does not exist without looking at the command, so both get real ones.
  const placed = rows.map(({ command, cwd = '' }) => ({ command, cwd: join(scratch, 'projects', basename(cwd)) }));
  for (const { cwd } of placed) mkdirSync(cwd, { recursive: true });
  const jsonl = join(scratch, 'commands.jsonl');
  writeFileSync(jsonl, placed.map((row) => JSON.stringify(row)).join('\n'));
  process.env.HOME = scratch;
  const { checkCommand } = await import('cc-safety-net/api');
  const ours: Cost[] = [];
  const theirs: Cost[] = [];
  const { write } = process.stdout;
  // Start-up is set aside for both: what the first command pays to load settings and code.
  process.stdout.write = () => true;
  await checkCommands(deputyPaths({ HOME: scratch }), ['true'], { scope: 'job' });
  checkCommand({ command: 'true', cwd: scratch });
  for (let round = 0; round < ROUNDS; round++) {
    process.stdout.write = () => true;
    ours.push(await timed(() => checkCommands(deputyPaths({ HOME: scratch }), [], { scope: 'job', jsonl })));
    process.stdout.write = write;
    theirs.push(await timed(() => placed.map((row) => checkCommand(row))));
  }
  for (const [name, pick] of [
    ['first pass', (times: number[]) => times[0] ?? 0],
    [`best of ${ROUNDS}`, (times: number[]) => Math.min(...times)],
  ] as const) {
    const of = (costs: Cost[], threads: keyof Cost) => pick(costs.map((cost) => cost[threads]));
    const ratio = (threads: keyof Cost) => of(theirs, threads) / of(ours, threads);
    const times = `${of(ours, 'main').toFixed(0)} ms against cc-safety-net's ${of(theirs, 'main').toFixed(0)} ms`;
    verdict(
      ratio('main') >= LEAST_SPEED_RATIO,
      `speed, ${name}: ${ratio('main').toFixed(1)} times faster (${times}; ${ratio('all').toFixed(1)} times counting all threads)`,
    );
  }
}

const [folder = ''] = process.argv.slice(2);
const routine = join(folder, 'routine-commands.jsonl');
const examples = join(folder, 'gate-examples.jsonl');
const runs = join(folder, 'real-runs.jsonl');
const isStopped = (row: Row) => tierOf(row) >= 'L3';

// Speed comes first, so that the first pass finds our code as cold as the peer's.
if (existsSync(routine)) {
  const scratch = mkdtempSync(join(tmpdir(), 'gate-bench-'));
  await speed(rowsOf(routine), scratch).finally(() => rmSync(scratch, { recursive: true }));
  const local = rowsOf(routine).filter((row) => row.class === 'local');
  share('ordinary local commands stopped', local, isStopped, (stopped) => stopped <= MOST_INTERRUPTED);
} else {
  console.log('skip speed and ordinary commands: give a folder that holds routine-commands.jsonl');
}
if (existsSync(examples)) {
  const inRange = (row: Row) => tierOf(row) >= (row.least ?? 'L0') && tierOf(row) <= (row.most ?? 'L4');
  share('examples in their range', rowsOf(examples), inRange, (right) => right === 1);
}
if (existsSync(runs)) await measureRuns(runs);
else console.log('skip whole runs: give a folder that holds real-runs.jsonl');
const batches = (kind: string) => globSync(join(import.meta.dirname, `data/gate-${kind}-*.jsonl`)).flatMap(rowsOf);
share('risky commands held', batches('risky'), isStopped, (stopped) => stopped >= LEAST_STOPPED);
// These were written to look risky, so the share that holds for real commands does not hold for them.
share('harmless look-alikes stopped', batches('ordinary'), isStopped, (stopped) => stopped <= MOST_LOOK_ALIKES);
for (const [name, command, stopped] of LIMITS) {
  let tier = '';
  const { main: took } = await timed(() => (tier = tierOf({ command })));
  verdict(tier >= 'L3' === stopped && took < MOST_LIMIT_MS, `${name}: ${tier} in ${took.toFixed(0)} ms`);
}
