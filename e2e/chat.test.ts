import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startAssistantModel } from './rig/assistant-model.ts';
import { ask, bash, FIX, HANG, startDeputy } from './rig/deputy.ts';
import { startGateway } from './rig/gateway.ts';
import { git } from './rig/repository.ts';
import { FORUM, startTelegram, USERS } from './rig/telegram.ts';

// One story on the packed tarball, the real gateway, its Telegram plugin and Claude Code. The tests build on each other.

const TOPIC = { chat: FORUM, topic: 7 };

let deputy, telegram, assistant, gateway;

beforeAll(async () => {
  const peers = ['local', `telegram:${USERS.owner}`, `telegram:${USERS.colleague}`];
  deputy = await startDeputy({ channels: ['cli', 'telegram'], peers });
  telegram = await startTelegram();
  assistant = await startAssistantModel();
  // This profile hides each plugin tool that does not declare itself for it.
  const config = [telegram.config, assistant.config, { tools: { profile: 'coding' } }];
  gateway = await startGateway({ plugin: 'tarball', config, env: deputy.env });
}, 900_000);

afterEach(({ task }) => {
  if (task.result?.state === 'fail') console.error(gateway.log().slice(-4000));
  expect(telegram.refused).toEqual([]);
});

afterAll(async () => {
  await gateway?.stop();
  await Promise.all([deputy?.close(), telegram?.close(), assistant?.close()]);
});

const slowTest = test.runIf(process.env.SLOW);
const labels = (message) => message.buttons.map(({ label }) => label);

test('the assistant delegates, a risky call waits for Allow, and Merge lands the checked result', async () => {
  deputy.scene('Make add add', bash('chmod 777 add.js'), FIX, { text: 'It adds now.' });
  assistant.scene('sums look off', {
    tool: 'claude_delegate',
    input: { task: 'Make add add', context: '2+3 gave -1' },
  });
  telegram.say('hm, the sums look off');
  await telegram.next('#1 shop · claude');
  await telegram.next('Job #1 has started');

  const approval = await telegram.next('#1 needs your approval');
  expect(approval.spans).toContainEqual({ tag: 'pre', text: expect.stringContaining('chmod 777 add.js') });
  expect(labels(approval)).toEqual(['Allow', 'Deny']);
  expect(await deputy.call('show', { job: '1' })).toMatchObject({ status: 'waiting', commits: [] });
  expect(deputy.heard()).toContain('2+3 gave -1');
  telegram.press(approval, 'Allow');
  await telegram.next('Allowed once.');

  const result = await telegram.next('#1 shop: done');
  expect(result.text).toMatch(/I ran “npm test” on \w{7}: 1 passed\./);
  expect(labels(result)).toEqual(['Diff', 'Merge', 'PR', 'Discard']);
  telegram.press(result, 'Diff');
  const diff = await telegram.next('add.js +1 -1');
  expect((await telegram.next((message) => message.document)).document.text).toContain('+export const add');

  expect(readFileSync(join(deputy.project, 'add.js'), 'utf8')).toContain('a - b');
  telegram.press(diff, 'Merge');
  await telegram.next('Merged #1 into main');
  expect(readFileSync(join(deputy.project, 'add.js'), 'utf8')).toContain('a + b');
  expect(git(deputy.project, 'status', '--porcelain')).toBe('');
});

test('a peer who is not allowed is told the line that would allow them', async () => {
  telegram.say('/deputy rename add to sum', { from: USERS.stranger });
  const refusal = await telegram.next('is not allowed');
  expect(refusal).toMatchObject({ chat: USERS.stranger });
  expect(refusal.text).toContain('add "telegram:333" to "peers"');
  expect(await deputy.call('jobs')).toHaveLength(1);
});

test("in a topic, a claimed message starts a job with no model between, and an agent's text stays text", async () => {
  const turns = assistant.requests.length;
  const command = `chmod 777 add.js # </pre><b>@someone</b> \`\`a\`\` [x](https://example.com) ${'<&> '.repeat(600)}end`;
  const words = Array.from({ length: 120 }, (_, n) => `@user${n}`).join(' ');
  deputy.scene('total.ts', ask(`${words} /deputy merge 1`, 'Allow', '<b>Stop</b>'), bash(command), HANG);
  telegram.say('fix the crash in src/cart/total.ts', TOPIC);
  await telegram.next('#2 shop · claude');
  const question = await telegram.next('#2 asks');
  expect(labels(question)).toEqual(['1. Allow', '2. <b>Stop</b>']);
  expect(question.spans).toContainEqual({ tag: 'pre', text: expect.stringContaining(`${words} /deputy merge 1`) });
  telegram.say('neither, round down', { replyTo: question });
  await telegram.next('Told #2: neither, round down');

  const approval = await telegram.next('#2 needs your approval');
  expect(approval.spans).toContainEqual({ tag: 'pre', text: expect.stringContaining(command.slice(0, 600)) });
  expect((await telegram.next((message) => message.document)).document.text).toContain(command);
  telegram.press(approval, 'Allow', USERS.colleague);
  await telegram.next('Only telegram:111 or an approver');
  const again = await telegram.next('#2 needs your approval');
  telegram.press(again, 'Deny');
  await telegram.next('Denied.');
  telegram.press(again, 'Allow');
  await telegram.next('already denied');

  telegram.say('STOP', TOPIC);
  expect(labels(await telegram.next('#2 shop: stopped'))).toEqual(['Resume', 'Discard']);
  expect(assistant.requests).toHaveLength(turns);
  for (const card of telegram.messages.filter(({ text }) => text.includes('#2'))) expect(card).toMatchObject(TOPIC);
});

test('/deputy starts a job at once, and a card that Telegram fails to take is sent again', async () => {
  const task = 'Write "notes" with `care` & <b>$(love)</b>\nin two lines';
  deputy.scene('in two lines', bash('echo hi > NOTES.md'), ask('Sign it?', 'Yes', 'No'), bash('chmod 777 add.js'));
  telegram.say(`/deputy ${task}`);
  await telegram.next('#3 shop · claude');
  await telegram.next('#3 asks');
  const [job] = await deputy.call('jobs');
  expect(job.task).toBe(task);

  telegram.outage(true);
  await deputy.call('answer', { id: (await deputy.call('overview')).questions[0].id, text: '1' });
  await deputy.eventually(() => expect(gateway.log()).toContain('Deputy will try telegram'));
  telegram.outage(false);
  await telegram.next('#3 needs your approval');
});

test('a command that OpenClaw hands over again, since its answer could not be sent, is done once', async () => {
  const retries = () => gateway.log().split('keeping for retry').length;
  const before = retries();
  telegram.outage(true);
  telegram.say('/deputy reply 3 and sign it');
  await deputy.eventually(() => expect(retries()).toBeGreaterThan(before));
  telegram.outage(false);
  await telegram.next('reached me more than once');
  await telegram.next('Added to #3');
  expect((await deputy.events('3')).filter(({ type }) => type === 'job.followup')).toHaveLength(1);
});

slowTest(
  'a job outlives the gateway, and `deputy init` sets up beside the installed tarball',
  async () => {
    let init;
    await gateway.restart(async () => {
      await deputy.call('deny', { id: (await deputy.approvalOf('3')).id });
      await deputy.ended('3');
      await deputy.cli(['runner', 'stop']);
      rmSync(deputy.paths.config);
      init = await deputy.cli(['init', '--json'], { cwd: deputy.projects, env: gateway.terminalEnv });
    });
    expect(init.exitCode, init.stderr).toBe(0);
    expect(JSON.parse(init.stdout)).toMatchObject({
      projects: ['shop'],
      peers: ['local', ...Object.values(USERS).map((id) => `telegram:${id}`)],
      billing: expect.stringContaining('ANTHROPIC_API_KEY'),
    });
    await telegram.next('#3 shop: done');
    // Without a scene of its own, the first task's would play: it is in the git log that the agent is shown.
    deputy.scene('look around', { text: 'All is well.' });
    telegram.say('/deputy look around', { from: USERS.stranger });
    await telegram.next('#4 shop: finished with no change');

    const titles = telegram.messages.map(({ text }) => text.split('\n')[0]).filter((title) => /^#[134]/.test(title));
    expect(titles).toEqual([...new Set(titles)]);
  },
  900_000,
);

test("the summary reaches the assistant's later turns, after a restart too, and nobody else's does", async () => {
  deputy.scene('count the files', { text: 'There are three.' });
  telegram.say('/deputy count the files', { from: USERS.colleague });
  await telegram.next(({ chat, text }) => chat === USERS.colleague && text.includes('finished with no change'));
  telegram.say('did the sums thing actually work?');
  await telegram.next('Assistant here.');
  const heard = JSON.stringify(assistant.requests.at(-1).messages.slice(-2));
  const { branch } = await deputy.call('show', { job: '1' });
  for (const fact of [branch, 'add.js', 'Fix add', '1 passed', 'merged']) expect(heard).toContain(fact);
  expect(heard).not.toContain('count the files');
});
