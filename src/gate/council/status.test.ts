import { expect, test } from 'vitest';
import { defaultConfig } from '../../core/config.ts';
import { councilStatus } from './council.ts';

test('an ACP agent from the configuration can hold a seat', async () => {
  const { gate, agents } = defaultConfig();
  const acp = { mine: { command: 'mine', args: [], keyVariables: [] } };
  const seats = [{ agent: 'mine' }, { agent: 'nobody' }];
  const statuses = await councilStatus({ ...gate.council, seats }, { agents: { ...agents, acp } });
  expect(statuses.map(({ ready }) => ready)).toEqual([true, false]);
});
