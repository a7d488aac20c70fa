import { expect, onTestFinished } from 'vitest';
import { CRITERIA } from '../src/core/council.ts';
import { startAssistantModel } from './rig/assistant-model.ts';
import { bash, startDeputy } from './rig/deputy.ts';
import { startGateway } from './rig/gateway.ts';
import { slowTest } from './rig/slow.ts';

slowTest('OpenClaw’s own model sits on the council, and a person decides while the gateway is down', async () => {
  const seats = [{ agent: 'openclaw' }, { agent: 'openclaw' }];
  const [deputy, assistant] = await Promise.all([startDeputy({ gate: { council: { seats } } }), startAssistantModel()]);
  onTestFinished(() => Promise.all([deputy.close(), assistant.close()]));
  const unclear = (task) => deputy.start(task, bash('eval "$NEXT"'), { text: 'Ran.' });
  expect((await deputy.approvalOf(await unclear('with no gateway'))).council).toBeNull();

  const scores = Object.fromEntries(CRITERIA.map((name) => [name, 5]));
  assistant.scene('with the gateway', JSON.stringify({ reason: 'It is harmless.', scores, ruling: 'PASS' }));
  const gateway = await startGateway({ plugin: 'built', config: [assistant.config], env: deputy.env });
  onTestFinished(() => gateway.stop());
  const id = await unclear('with the gateway');
  await deputy.ended(id);
  expect(await deputy.events(id)).toContainEqual(expect.objectContaining({ tier: 'L3', allowed: true, by: 'council' }));
  expect(assistant.requests.map(({ tools = [] }) => tools.length)).toEqual([0, 0]);
});
