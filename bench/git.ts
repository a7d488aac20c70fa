// How many git processes a job and its merge take, as git itself counts them.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bash, startDeputy } from '../e2e/rig/deputy.ts';
import { followJob } from '../src/client/follow.ts';
import { LOCAL } from '../src/core/job.ts';
import { ms, report, timed } from './rig/measure.ts';

/** Half of the files are tests. The agent commits its change to the others, and leaves the tests uncommitted. */
async function changeOf(count: number): Promise<{ processes: number; time: number }> {
  const files = Array.from({ length: count / 2 }, (_, at) => [
    [`src/${at % 50}/${at}.js`, `export const n = ${at};\n`],
    [`test/${at % 50}/${at}.test.js`, `test('n is ${at}', check);\n`],
  ]);
  const deputy = await startDeputy({ projects: { shop: { check: 'true' } } }, Object.fromEntries(files.flat()));
  const traces = join(deputy.root, 'traces');
  mkdirSync(traces);
  writeFileSync(join(deputy.home, '.gitconfig'), `[trace2]\nnormalTarget = ${traces}\n`);
  const edit = (folder: string): string => `find ${folder} -type f -exec sed -i 's/n /m /' {} +`;
  const time = await timed(async () => {
    const job = await deputy.start('rename n', bash(`${edit('src')}; git commit -qam Rename; ${edit('test')}`));
    for await (const _ of followJob(deputy.client, job, { ...LOCAL, via: 'person' }, { wait: true }));
    const { filesChanged } = await deputy.call('show', { job });
    const { event } = await deputy.call('merge', { job });
    if (filesChanged.length !== count || event.type !== 'job.merged') throw new Error(JSON.stringify(event));
  }).finally(() => deputy.close());
  return { processes: readdirSync(traces).length, time };
}

const [few, many] = [await changeOf(500), await changeOf(5000)];
report(
  'git processes for a job and a merge of 5,000 files, times those for 500',
  many.processes / few.processes,
  { most: 1.05 },
  `${many.processes} in ${ms(many.time)} / ${few.processes} in ${ms(few.time)}`,
);
