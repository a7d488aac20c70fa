import { expect, onTestFinished, test, vi } from 'vitest';
import { askOllama, NoOllama } from './ollama.ts';

test("a model that outlasts fetch's own time limit is slow, not absent", async () => {
  const timeout = new TypeError('fetch failed', { cause: { code: 'UND_ERR_HEADERS_TIMEOUT' } });
  const fetching = vi.spyOn(globalThis, 'fetch').mockRejectedValue(timeout);
  onTestFinished(() => fetching.mockRestore());
  const seat = { endpoint: 'http://127.0.0.1:1', model: 'slow' };
  const error = await askOllama(seat, { instructions: '', prompt: '' }, new AbortController().signal).catch((it) => it);
  expect(error).not.toBeInstanceOf(NoOllama);
  expect(error.message).toContain('300 seconds');
});
