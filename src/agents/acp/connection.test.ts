import { expect, test } from 'vitest';
import { acpAgent } from './agent.ts';
import { configuredProfile } from './profile.ts';

const speaking = (protocolVersion) => `
  require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const result = { protocolVersion: ${protocolVersion}, sessionId: 'one' };
    console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, result }));
  });`;

test.each([
  [1, { state: 'ready' }],
  [2, { state: 'absent', detail: expect.stringContaining('speaks ACP 2') }],
])('an agent that answers with version %i of the protocol', async (version, status) => {
  const settings = { command: process.execPath, args: ['-e', speaking(version)], keyVariables: [] };
  expect(await acpAgent(configuredProfile('other', settings)).status({ PATH: process.env.PATH })).toMatchObject(status);
});
