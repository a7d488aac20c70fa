import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { HANG, startDeputy } from './rig/deputy.ts';
import { openPlainChat } from './rig/plain-chat.ts';
import { makeRepository } from './rig/repository.ts';

// Messages that OpenClaw hands over late or again. `telegram.test.ts` and the fault harness make the real gateway do it.

const TWICE = 'reached me more than once';

let deputy, chat;

beforeAll(async () => {
  const peers = ['local', 'signal:owner', 'signal:colleague'];
  // With the one slot taken, later jobs only queue.
  deputy = await startDeputy({ channels: ['cli', 'signal'], peers, jobs: { maxConcurrent: 1 } });
  await deputy.start('take the slot', HANG);
  chat = openPlainChat(deputy.client);
});
afterEach(() => {
  vi.useRealTimers();
  chat.skipAll();
});
afterAll(async () => {
  await chat.close();
  await deputy.close();
});

const jobsFor = async (task) => (await deputy.call('jobs')).filter((job) => job.task === task);

async function queued(task) {
  await chat.say(`/deputy --project shop ${task}`);
  return (await jobsFor(task))[0].id;
}

test('a reply that overtakes the sending of its card still reaches the job', async () => {
  const job = await queued('pad the sides');
  chat.confirmAfter(1000);
  await deputy.call('stop', { job });
  const card = await chat.next(`#${job} shop: stopped`);
  chat.confirmAfter(0);
  expect(await chat.say('pad the top', { replyTo: card })).toBe(true);
  await chat.next(`Added to #${job}`);
});

test('a follow-up that comes again is added once', async () => {
  const job = await queued('write the guide');
  await chat.say(`/deputy reply ${job} and the docs too`);
  chat.reboot();
  await chat.say(`/deputy reply ${job} and the docs too`);
  await chat.next(TWICE);
  const followUps = (await deputy.events(job)).filter(({ type }) => type === 'job.followup');
  expect(followUps.map(({ text }) => text)).toEqual(['and the docs too']);
});

test.each([
  ['a command', '/deputy rename add to sum', 'rename add to sum'],
  ['a plain message', 'fix the crash in src/cart/total.ts', 'fix the crash in src/cart/total.ts'],
])('%s starts one job, through failed answers and a crash, and gets its card', async (_, text, task) => {
  for (const times of [1, 2]) {
    chat.failNextSends(times);
    await chat.say(text, { id: task });
  }
  chat.reboot();
  await chat.say(text, { id: task });
  const jobs = await jobsFor(task);
  expect(jobs).toHaveLength(1);
  await chat.next(`#${jobs[0].id} shop · claude`);
});

test('one that comes again before the first has been done starts one job', async () => {
  const first = chat.say('/deputy tidy the imports');
  await setImmediate();
  chat.reboot();
  await Promise.all([first, chat.say('/deputy tidy the imports')]);
  expect(await jobsFor('tidy the imports')).toHaveLength(1);
});

test('the same words are a new message once answered, from someone else, or long after', async () => {
  const say = async (options) => {
    await chat.say('/deputy bump the version', options);
    return (await jobsFor('bump the version')).length;
  };
  expect([await say(), await say()]).toEqual([1, 2]);
  chat.reboot();
  expect(await say({ from: 'colleague' })).toBe(3);
  // Nothing tells this one from a repeat, so the answer says to send it again.
  expect([await say(), await say()]).toEqual([3, 4]);

  for (const [failedSends, waitMs, jobs] of [
    [0, 15_000, 6],
    [1, 300_000, 8],
  ]) {
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    chat.failNextSends(failedSends);
    await say();
    const dropped = vi.spyOn(deputy.client, 'callIfRunning');
    vi.advanceTimersByTime(waitMs);
    await dropped.mock.results.at(-1).value;
    dropped.mockRestore();
    vi.useRealTimers();
    chat.reboot();
    expect(await say()).toBe(jobs);
  }
});

test('a command that was refused is tried afresh', async () => {
  const text = '/deputy --project later write the notes';
  chat.failNextSends(1);
  await chat.say(text);
  expect(await jobsFor('write the notes')).toEqual([]);
  makeRepository(join(deputy.projects, 'later'), { 'README.md': 'Later' });
  await chat.say(text);
  expect(await jobsFor('write the notes')).toHaveLength(1);
});

test('a message that a command overtakes lets go of the gateway at once, and is still done', async () => {
  const task = 'fix the crash in src/cart/tax.ts in shop';
  expect(await chat.say(task, { abortSignal: AbortSignal.abort() })).toBe(false);
  await deputy.eventually(async () => expect(await jobsFor(task)).toHaveLength(1));
});

test('a receipt outlives the runner', async () => {
  await chat.say('/deputy --project shop sort the cart');
  await deputy.cli(['runner', 'stop']);
  chat.reboot();
  await chat.say('/deputy --project shop sort the cart');
  await chat.next(TWICE);
  expect(await jobsFor('sort the cart')).toHaveLength(1);
});

test('a task that the assistant delegates again after a crash starts one job, and it is told so', async () => {
  const task = 'round the totals';
  const delegate = (more) => chat.callTool('claude_delegate', { task, project: 'shop', ...more });
  const { id } = await delegate({ context: 'They are off by a cent.' });
  chat.reboot();
  expect((await delegate({ task: 'round the taxes' })).id).not.toBe(id);
  const repeat = await delegate({ context: 'The user says that a cent is missing.' });
  expect(repeat).toMatchObject({ id, next: expect.stringContaining('started no other') });
  expect(await jobsFor(task)).toHaveLength(1);

  expect((await delegate()).next).not.toContain('started no other');
  expect(await jobsFor(task)).toHaveLength(2);
});
