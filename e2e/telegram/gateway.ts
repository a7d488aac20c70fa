import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { startAssistantModel } from '../rig/assistant-model.ts';
import { startDeputy } from '../rig/deputy.ts';
import { startGateway } from '../rig/gateway.ts';
import { writeFiles } from '../rig/repository.ts';
import { startTelegram, USERS } from '../rig/telegram.ts';

export const PEOPLE = {
  channels: ['cli', 'telegram'],
  peers: ['local', `telegram:${USERS.owner}`, `telegram:${USERS.colleague}`],
};

/** With the tarball, each start of the gateway takes minutes. */
export const PLUGIN = process.env.SLOW ? 'tarball' : 'built';

export let deputy, telegram, assistant, gateway;

beforeAll(async () => {
  [deputy, telegram, assistant] = await Promise.all([startDeputy(PEOPLE), startTelegram(), startAssistantModel()]);
  // This profile hides each plugin tool that does not declare itself for it.
  const config = [telegram.config, assistant.config, { tools: { profile: 'coding' } }];
  gateway = await startGateway({ plugin: PLUGIN, config, env: deputy.env });
  // OpenClaw takes a workspace that has become empty for a lost one.
  writeFiles(gateway.workspace, { 'notes.txt': 'notes' });
  // The gateway stands still while its first turn loads the plugins again.
  telegram.say('hello');
  await telegram.next('Assistant here.', 400_000);
}, 900_000);

beforeEach(() => {
  telegram.outage(false);
  telegram.skipAll();
});

afterEach(async ({ task }) => {
  if (task.result?.state === 'fail') console.error(gateway.log().slice(-4000));
  // Whatever is left waiting would make the next test's plain answer ambiguous.
  deputy.configure(PEOPLE);
  for (const { id } of await deputy.call('jobs', { active: true })) await deputy.call('stop', { job: id });
  for (const { id } of await deputy.call('approvals')) await deputy.call('deny', { id });
  expect(telegram.refused.splice(0)).toEqual([]);
});

afterAll(async () => {
  await gateway?.stop();
  await Promise.all([deputy?.close(), telegram?.close(), assistant?.close()]);
});

/** The number on the next start card. */
export async function startedJob() {
  return /#(\d+)/.exec((await telegram.next('shop · claude')).text)[1];
}
