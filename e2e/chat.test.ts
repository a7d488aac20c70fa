import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { startAssistantModel } from './rig/assistant-model.ts';
import { bash, FIX, startDeputy } from './rig/deputy.ts';
import { startGateway } from './rig/gateway.ts';
import { git } from './rig/repository.ts';
import { startTelegram, USERS } from './rig/telegram.ts';

// One story on the packed tarball, the real gateway, its Telegram plugin and Claude Code. The tests build on each other.

let deputy, telegram, assistant, gateway;

beforeAll(async () => {
  const peers = ['local', `telegram:${USERS.owner}`, `telegram:${USERS.colleague}`];
  deputy = await startDeputy({ channels: ['cli', 'telegram'], peers });
  telegram = await startTelegram();
  assistant = await startAssistantModel();
  gateway = await startGateway({ plugin: 'tarball', config: [telegram.config, assistant.config], env: deputy.env });
}, 900_000);

afterEach(({ task }) => {
  if (task.result?.state === 'fail') console.error(gateway.log().slice(-4000));
  expect(telegram.refused).toEqual([]);
});

afterAll(async () => {
  await gateway?.stop();
  await Promise.all([deputy?.close(), telegram?.close(), assistant?.close()]);
});

const labels = (message) => message.buttons.map(({ label }) => label);

/** What the assistant's model is sent when the owner says this. */
async function assistantHears(text) {
  telegram.say(text);
  await telegram.next('Assistant here.');
  return JSON.stringify(assistant.requests.at(-1).messages.slice(-2));
}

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

test('/deputy starts a job with no model between, and the job outlives the gateway', async () => {
  const task = 'Write "notes" with `care` & <b>$(love)</b>\nin two lines';
  const before = assistant.requests.length;
  deputy.scene('in two lines', bash('chmod 777 add.js'), bash('echo hi > NOTES.md'), { text: 'Written.' });
  telegram.say(`/deputy ${task}`);
  await telegram.next('#2 shop · claude');
  const approval = await telegram.next('#2 needs your approval');
  expect(assistant.requests).toHaveLength(before);
  expect((await deputy.call('show', { job: '2' })).task).toBe(task);

  await gateway.restart(async () => {
    await deputy.call('deny', { id: (await deputy.approvalOf('2')).id });
    await deputy.ended('2');
    await deputy.cli(['runner', 'stop']);
  });
  const result = await telegram.next('#2 shop: done');
  telegram.press(approval, 'Allow');
  await telegram.next(/already denied/);
  telegram.press(result, 'Discard');
  await telegram.next('Discarded #2');
  const titles = telegram.messages.map(({ text }) => text.split('\n')[0]).filter((title) => /^#\d/.test(title));
  expect(titles).toEqual([...new Set(titles)]);
}, 400_000);

test("the summary reaches the assistant's later turns, after that restart too", async () => {
  const { branch } = await deputy.call('show', { job: '1' });
  const heard = await assistantHears('did the sums thing actually work?');
  for (const fact of [branch, 'add.js', 'Fix add', '1 passed', 'merged']) expect(heard).toContain(fact);
});
