import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test, vi } from 'vitest';
import { defaultConfig } from '../../core/config.ts';
import { councilSeats } from './council-offer.ts';

/** The names seated after these answers, with Ollama stopped unless `running`. */
async function seated(answers, { running = false, ...situation } = {}) {
  const ollama = createServer((_, response) => response.end('{"models":[]}')).listen(0, '127.0.0.1');
  await once(ollama, 'listening');
  const config = defaultConfig();
  config.gate.council.endpoint = `http://127.0.0.1:${ollama.address().port}`;
  if (!running) ollama.close();
  const ask = async () => answers.shift();
  const seats = await councilSeats({ config, ready: ['claude'], hasOpenClaw: true, ask, ...situation });
  ollama.close();
  return seats?.map(({ agent }) => agent);
}

test('with no Ollama, it offers the agents that are ready, and then OpenClaw’s model', async () => {
  expect(await seated([true], { ready: ['claude', 'codex'] })).toEqual(['claude', 'codex']);
  expect(await seated([true])).toEqual(['claude', 'claude']);
  expect(await seated([false, true])).toEqual(['openclaw', 'openclaw']);
  expect(await seated([false, false])).toEqual([]);
});

test('it seats nobody unasked, and leaves a council on Ollama alone', async () => {
  const said = vi.spyOn(console, 'error').mockReturnValue();
  expect(await seated([])).toBeUndefined();
  expect(said.mock.calls.join()).toContain('deputy init --council agents');
  expect(await seated([true], { running: true })).toBeUndefined();
  await expect(seated([], { chosen: 'agents', ready: [] })).rejects.toThrow(/deputy login/);
});
