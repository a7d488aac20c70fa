// Usage: npm run bench -- evidence [--source FOLDER]. Without one, 40 MB of source is taken from node_modules.
import { execFileSync, spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, globSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchDir } from '../e2e/rig/repository.ts';
import { searchPassages } from '../src/audits/passages.ts';
import { termsOf } from '../src/audits/question.ts';
import { readTree } from '../src/audits/read.ts';
import { Tree } from '../src/audits/tree.ts';
import { bundleOf } from '../src/evidence/bundle.ts';
import { verifyBundle } from '../src/evidence/verify.ts';
import { ms, report } from './rig/measure.ts';

const MB = 1024 * 1024;
const QUESTIONS = [
  'Where is "ECONNRESET" handled?',
  'Where is the retry timeout for a request set?',
  'Which function returns the type of this value?',
];
const access = { mayRead: () => true, redact: async (value) => value, signal: new AbortController().signal };

/** The least time of each, in turns, so that a busy moment counts against neither. */
async function fastest(rounds: number, ...runs: (() => unknown)[]): Promise<number[]> {
  const least = runs.map(() => Infinity);
  for (let round = 0; round < rounds; round++) {
    for (const [index, run] of runs.entries()) {
      const start = performance.now();
      await run();
      least[index] = Math.min(least[index], performance.now() - start);
    }
  }
  return least;
}

async function verification(): Promise<void> {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const runs = [10_000, 100_000].map((length) => {
    const events = Array.from({ length }, (_, seq) => {
      const event = {
        type: 'action.judged',
        tool: 'Bash',
        action: `npm test -- part-${seq}`,
        tier: 'L2',
        rules: ['shell.run'],
      };
      return { stream: '1', seq, at: new Date(seq * 1000).toISOString(), event };
    });
    const json = JSON.stringify(bundleOf(events, privateKey));
    return () => {
      if (verifyBundle(JSON.parse(json), publicKey).status !== 'verified') throw new Error('It did not verify.');
    };
  });
  // Ten small runs last as long as one large one, so that both pay for garbage collection and a busy machine alike.
  const [ten, large] = await fastest(3, () => Array.from({ length: 10 }, runs[0]), runs[1]);
  report('Verifying 100,000 entries, times 10,000', large / (ten / 10), { most: 12 }, `${ms(large)} / ${ms(ten / 10)}`);
}

function sourceTree(megabytes: number): string {
  const folder = scratchDir();
  const from = fileURLToPath(new URL('../node_modules', import.meta.url));
  let left = megabytes * MB;
  for (const file of globSync('**/*.{js,mjs,ts}', { cwd: from }).sort()) {
    const stats = statSync(join(from, file));
    if (left <= 0 || !stats.isFile() || stats.size > MB / 2) continue;
    cpSync(join(from, file), join(folder, file.replaceAll('node_modules', 'packages')));
    left -= stats.size;
  }
  if (left > 0) throw new Error('node_modules has too little source. Name a folder with --source.');
  return folder;
}

async function search(folder: string): Promise<void> {
  for (const question of QUESTIONS) {
    const terms = termsOf(question);
    const bare = () => {
      const args = ['-n', '-i', '-F', ...terms.flatMap((term) => ['-e', term]), '.'];
      const child = spawn('rg', args, { cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] });
      child.stdout.resume();
      return once(child, 'close');
    };
    const [ours, theirs] = await fastest(9, () => searchPassages(new Tree(folder, access), terms), bare);
    report(`Search for ${terms.join(', ')}, times ripgrep`, ours / theirs, { most: 2 }, `${ms(ours)} / ${ms(theirs)}`);
  }
}

/** In a process of its own: a search for common words and an overview, with a model that answers at once. */
async function printPeakMemory(folder: string): Promise<void> {
  const reader = { name: 'none', ask: async () => ({ answer: 'Not yet.', sources: [], lookUp: [], complete: false }) };
  for (const strategy of ['needle', 'global'] as const) {
    await readTree(new Tree(folder, access), { query: QUESTIONS[2], strategy, maxSubCalls: 10 }, reader);
  }
  console.log(process.resourceUsage().maxRSS / 1024);
}

const [first, second] = process.argv.slice(2);
if (first === '--memory') await printPeakMemory(second);
else {
  const folder = first === '--source' ? second : sourceTree(40);
  await search(folder);
  const [large, small] = [folder, sourceTree(4)].map((tree) =>
    Number(execFileSync(process.execPath, [import.meta.filename, '--memory', tree])),
  );
  report(
    'Peak memory on 40 MB, times that on 4 MB',
    large / small,
    { most: 1.25 },
    `${large.toFixed(0)} MB / ${small.toFixed(0)} MB`,
  );
  await verification();
}
