import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SILENCE } from '../rig/assistant-model.ts';
import { bash } from '../rig/deputy.ts';
import { USERS } from '../rig/telegram.ts';
import { assistant, deputy, gateway, PLUGIN, startedJob, telegram } from './gateway.ts';

async function expectInitToKeepThatCopy() {
  rmSync(deputy.paths.config);
  const init = await deputy.cli(['init', '--json'], { cwd: deputy.projects, env: gateway.terminalEnv });
  expect(init.exitCode, init.stderr).toBe(0);
  expect(JSON.parse(init.stdout)).toMatchObject({
    projects: ['shop'],
    peers: ['local', ...Object.values(USERS).map((id) => `telegram:${id}`)],
    billing: expect.stringContaining('ANTHROPIC_API_KEY'),
  });
}

test('a job outlives a crash of the gateway, and is not delegated twice', async () => {
  const task = 'Open up the licence';
  const delegate = { tool: 'claude_delegate', input: { task } };
  deputy.scene(task, bash('chmod 777 add.js'), { text: 'It stays as it is.' });
  assistant.scene('about the licence', delegate, SILENCE);
  assistant.scene('interrupted by a gateway restart', delegate);
  telegram.say('hm, about the licence');
  const job = await startedJob();
  await telegram.next(`#${job} needs your approval`);

  await gateway.restart(async () => {
    await deputy.call('deny', { id: (await deputy.approvalOf(job)).id });
    await deputy.ended(job);
    await deputy.cli(['runner', 'stop']);
    if (PLUGIN === 'tarball') await expectInitToKeepThatCopy();
  }, 'SIGKILL');

  const result = `#${job} shop: finished with no change`;
  await telegram.next(result);
  expect((await telegram.next('Tool said', 300_000)).text).toMatch(`Job #${job} has started. An earlier call`);
  expect((await deputy.call('jobs')).filter((one) => one.task === task)).toHaveLength(1);
  expect(telegram.messages.filter(({ text }) => text.includes(result))).toHaveLength(1);

  telegram.say('so what came of that?');
  await telegram.next('Assistant here.');
  expect(JSON.stringify(assistant.requests.at(-1).messages.slice(-2))).toContain('It stays as it is.');
}, 900_000);
