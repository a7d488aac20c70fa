import { expect, test } from 'vitest';
import { channel } from './channel.ts';

const { signal } = new AbortController();
const sandbox = { overrun: signal, answerHosts: () => () => {} };
const eventsOf = (drive) => Array.fromAsync(channel({ signal, sandbox }, drive));

test('a flood of output is cut short and said to be, and nothing else is lost in it', async () => {
  const events = await eventsOf(async (emit) => {
    for (let at = 0; at < 500; at++) emit({ type: 'output', text: `first ${'word '.repeat(40_000)}last` });
    emit({ type: 'cost', usd: 1 });
    return { outcome: 'finished', text: 'Done.' };
  });
  expect(JSON.stringify(events).length).toBeLessThan(3_000_000);
  expect(events[0].text).toMatch(/^first (word )+\n\[… \d+ characters left out …\]\n( word)+ last$/);
  expect(events.slice(-3)).toMatchObject([{ text: expect.stringContaining('left out') }, { usd: 1 }, { type: 'done' }]);
});

test('a driver that throws ends in one failure', async () => {
  expect(await eventsOf(() => Promise.reject(new Error('no')))).toEqual([
    { type: 'done', outcome: 'failed', message: 'no' },
  ]);
});
