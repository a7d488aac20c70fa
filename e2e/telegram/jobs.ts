import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ask, bash, FIX, HANG } from '../rig/deputy.ts';
import { git } from '../rig/repository.ts';
import { FORUM, USERS } from '../rig/telegram.ts';
import { assistant, deputy, gateway, startedJob, telegram } from './gateway.ts';

const TOPIC = { chat: FORUM, topic: 7 };

const labels = (message) => message.buttons.map(({ label }) => label);

test('the assistant delegates, a risky call waits for Allow, and Merge lands the checked result', async () => {
  deputy.scene('Make add add', bash('chmod 777 add.js'), FIX, { text: 'It adds now.' });
  assistant.scene('sums look off', {
    tool: 'claude_delegate',
    input: { task: 'Make add add', context: '2+3 gave -1' },
  });
  telegram.say('hm, the sums look off');
  const job = await startedJob();
  await telegram.next(`Job #${job} has started`);

  const approval = await telegram.next(`#${job} needs your approval`);
  expect(approval.spans).toContainEqual({ tag: 'pre', text: expect.stringContaining('chmod 777 add.js') });
  expect(labels(approval)).toEqual(['Allow', 'Deny']);
  expect(await deputy.call('show', { job })).toMatchObject({ status: 'waiting', commits: [] });
  expect(deputy.heard()).toContain('2+3 gave -1');
  telegram.press(approval, 'Allow');
  await telegram.next('Allowed once.');

  const result = await telegram.next(`#${job} shop: done`);
  expect(result.text).toMatch(/I ran “npm test” on \w{7}: 1 passed \(0 before\)\./);
  expect(labels(result)).toEqual(['Diff', 'Merge', 'PR', 'Discard']);
  telegram.press(result, 'Diff');
  const diff = await telegram.next('add.js +1 -1');
  expect((await telegram.next((message) => message.document)).document.text).toContain('+export const add');

  expect(readFileSync(join(deputy.project, 'add.js'), 'utf8')).toContain('a - b');
  telegram.press(diff, 'Merge');
  await telegram.next(`Merged #${job} into main`);
  expect(readFileSync(join(deputy.project, 'add.js'), 'utf8')).toContain('a + b');
  expect(git(deputy.project, 'status', '--porcelain')).toBe('');

  // The summary reaches the assistant's later turns, and nobody else's does.
  deputy.scene('count the files', { text: 'There are three.' });
  telegram.say('/deputy count the files', { from: USERS.colleague });
  await telegram.next(({ chat, text }) => chat === USERS.colleague && text.includes('finished with no change'));
  telegram.say('did the sums thing actually work?');
  await telegram.next('Assistant here.');
  const heard = JSON.stringify(assistant.requests.at(-1).messages.slice(-2));
  const { branch } = await deputy.call('show', { job });
  for (const fact of [branch, 'add.js', 'Fix add', '1 passed', 'merged']) expect(heard).toContain(fact);
  expect(heard).not.toContain('count the files');
});

test("the assistant is offered Deputy's four skills", () => {
  const prompt = JSON.stringify(assistant.requests[0].messages[0]);
  for (const skill of ['ceo-review', 'investigate', 'office-hours', 'retro'])
    expect(prompt).toContain(`${skill}/SKILL.md`);
});

test('a peer who is not allowed is told the line that would allow them', async () => {
  const before = await deputy.call('jobs');
  telegram.say('/deputy rename add to sum', { from: USERS.stranger });
  const refusal = await telegram.next('is not allowed');
  expect(refusal).toMatchObject({ chat: USERS.stranger });
  expect(refusal.text).toContain('add "telegram:333" to "peers"');
  expect(await deputy.call('jobs')).toHaveLength(before.length);
});

test("in a topic, a claimed message starts a job with no model between, and an agent's text stays text", async () => {
  const turns = assistant.requests.length;
  const command = `chmod 777 add.js # </pre><b>@someone</b> \`\`a\`\` [x](https://example.com) ${'<&> '.repeat(600)}end`;
  const words = Array.from({ length: 120 }, (_, n) => `@user${n}`).join(' ');
  deputy.scene('total.ts', ask(`${words} /deputy merge 1`, 'Allow', '<b>Stop</b>'), bash(command), HANG);
  telegram.say('fix the crash in src/cart/total.ts', TOPIC);
  const job = await startedJob();
  const question = await telegram.next(`#${job} asks`);
  expect(labels(question)).toEqual(['1. Allow', '2. <b>Stop</b>']);
  expect(question.spans).toContainEqual({ tag: 'pre', text: expect.stringContaining(`${words} /deputy merge 1`) });
  telegram.say('neither, round down', { replyTo: question });
  await telegram.next(`Told #${job}: neither, round down`);

  const approval = await telegram.next(`#${job} needs your approval`);
  expect(approval.spans).toContainEqual({ tag: 'pre', text: expect.stringContaining(command.slice(0, 600)) });
  expect((await telegram.next((message) => message.document)).document.text).toContain(command);
  telegram.press(approval, 'Allow', USERS.colleague);
  await telegram.next('Only telegram:111 or an approver');
  const again = await telegram.next(`#${job} needs your approval`);
  telegram.press(again, 'Deny');
  await telegram.next('Denied.');
  telegram.press(again, 'Allow');
  await telegram.next('already denied');

  telegram.say('STOP', TOPIC);
  expect(labels(await telegram.next(`#${job} shop: stopped`))).toEqual(['Resume', 'Discard']);
  expect(assistant.requests).toHaveLength(turns);
  for (const card of telegram.messages.filter(({ text }) => text.includes(`#${job} `)))
    expect(card).toMatchObject(TOPIC);
});

test('/deputy starts a job at once; through outages, a card is sent again and a command is done once', async () => {
  const task = 'Write "notes" with `care` & <b>$(love)</b>\nin two lines';
  deputy.scene('in two lines', bash('echo hi > NOTES.md'), ask('Sign it?', 'Yes', 'No'), bash('chmod 777 add.js'));
  telegram.say(`/deputy ${task}`);
  const job = await startedJob();
  await telegram.next(`#${job} asks`);
  expect((await deputy.call('show', { job })).task).toBe(task);

  telegram.outage(true);
  await deputy.call('answer', { id: (await deputy.call('overview')).questions[0].id, text: '1' });
  await deputy.eventually(() => expect(gateway.log()).toContain('Deputy will try telegram'));
  telegram.outage(false);
  await telegram.next(`#${job} needs your approval`);

  const retries = () => gateway.log().split('keeping for retry').length;
  const before = retries();
  telegram.outage(true);
  telegram.say(`/deputy reply ${job} and sign it`);
  await deputy.eventually(() => expect(retries()).toBeGreaterThan(before));
  telegram.outage(false);
  await telegram.next('reached me more than once');
  await telegram.next(`Added to #${job}`);
  expect((await deputy.events(job)).filter(({ type }) => type === 'job.followup')).toHaveLength(1);
});
