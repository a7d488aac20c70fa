import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openPlainChat } from '../e2e/rig/plain-chat.ts';
import { makeRepository } from '../e2e/rig/repository.ts';
import { startLightDeputy } from './rig/light-deputy.ts';
import { inTurn, ms, report, runParts, timed } from './rig/measure.ts';

const light = { agent: 'light', method: 'simple' };
const many = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, index) => make(index));

await runParts({
  async night() {
    const settings = { channels: ['cli', 'signal'], peers: ['local', 'signal:owner'], timeZone: 'UTC' };
    const hour = (offset: number): string => `${(new Date().getUTCHours() + offset) % 24}:00`;
    const quietHours = { from: hour(23), to: hour(2) };
    const deputy = await startLightDeputy({ ...settings, quietHours, gate: { deferMinutes: 0.001 } });
    const chat = openPlainChat(deputy.client);
    for (const name of ['blog', 'docs']) makeRepository(join(deputy.projects, name), { 'a.txt': 'a' });
    deputy.scene('ask for leave', { tool: 'Bash', input: { command: 'touch ~/outside' } });
    // In each project: three chains of three, of which one begins with a failure, and one job that needs an answer.
    const tasks = ['shop', 'blog', 'docs'].flatMap((project) => [
      ...many(9, (at) => ({
        ...light,
        project,
        name: `${project}-${at}`,
        task: at === 6 ? 'fail now' : `wait 300 write file-${at}`,
        after: at % 3 === 0 ? [] : [`${project}-${at - 1}`],
      })),
      { project, task: 'ask for leave', method: 'simple' },
    ]);
    await deputy.call('start.list', { tasks }, chat.callerOf('owner', 'model'));
    const statuses = async (): Promise<string[]> => (await deputy.call('jobs', { limit: 99 })).map((job) => job.status);
    const count = async (status: string): Promise<number> => (await statuses()).filter((one) => one === status).length;
    const until = async (isMet: () => Promise<boolean>): Promise<void> => {
      while (!(await isMet().catch(() => false))) await sleep(500);
    };
    for (const done of [3, 9]) {
      await until(async () => (await count('success')) >= done);
      process.kill((await deputy.call('runner.status')).pid, 'SIGKILL');
    }
    await until(async () => !(await statuses()).some((status) => status === 'queued' || status === 'running'));
    await until(async () => (await deputy.call('notices.due')).length === 0);
    const ends = [await count('success'), await count('failed'), await count('waiting')];
    const wrong = [18, 9, 3].reduce((sum, expected, at) => sum + Math.abs(expected - ends[at]), 0);
    report('Jobs of 30 at a wrong end, after two kills', wrong, { most: 0 }, `succeeded, failed, waiting: ${ends}`);
    deputy.configure(settings);
    const { text } = await chat.next('While it was quiet');
    report('Cards for that night', chat.messages.length, { most: 1 }, text.split('\n')[0]);
    await chat.close();
    await deputy.close();
  },

  async merging() {
    const check = 'test ! -e file-1 -o ! -e file-clash';
    for (const [what, last, most] of [
      ['that agree', 'file-7', 1],
      ['with one clash', 'file-clash', 8],
    ] as const) {
      const deputy = await startLightDeputy({ projects: { shop: { check } } });
      const files = [...many(7, (at) => `file-${at}`), last];
      for (const job of await Array.fromAsync(files, (file) => deputy.order(`write ${file}`))) await deputy.follow(job);
      const { checkRuns, merged, sentBack } = await deputy.call('merge-all');
      report(
        `Runs of the checks to merge 8 jobs ${what}`,
        checkRuns,
        { most },
        `${merged.length} merged, ${sentBack.length} sent back`,
      );
      await deputy.close();
    }
  },

  async waiting() {
    const settings = { jobs: { maxPerMinute: 9999 } };
    const [loaded, plain] = [await startLightDeputy(settings), await startLightDeputy(settings)];
    const later = { ...light, project: 'shop', task: 'write later', at: 'in 9 hours' };
    for (let batch = 0; batch < 10; batch++) await loaded.call('start.list', { tasks: many(100, () => later) });
    for (let made = 0; made < 100; made++) await loaded.call('schedule', { ...later, every: '0 9 1 1 *' });
    // Both lists are then equally long.
    for (const job of await Array.fromAsync(
      many(20, () => 'wait 0'),
      (task) => plain.order(task),
    ))
      await plain.follow(job);
    const [much, little] = await inTurn(21, ...[loaded, plain].map((one) => () => timed(() => one.cli(['jobs']))));
    const what = '`deputy jobs` with 1,000 waiting jobs and 100 schedules, times without';
    report(what, much / little, { most: 1.2 }, `${ms(much)} / ${ms(little)}`);
    await Promise.all([loaded.close(), plain.close()]);
  },
});
