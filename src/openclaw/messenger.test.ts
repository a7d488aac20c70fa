import { expect, test, vi } from 'vitest';
import { Messenger } from './messenger.ts';

const CARD = { title: 'Approve?', tone: 'approval', blocks: [], buttons: [] };

test.each([
  [['sent'], 0],
  [['partial_failed', 'sent'], 0],
  [['partial_failed', 'partial_failed'], 1],
])('a card that arrives in part is sent once more, and no more: %j', async (statuses, warnings) => {
  const api = { runtime: { config: { current() {} }, channel: {} }, logger: { warn: vi.fn() } };
  const left = [...statuses];
  const sendBatch = async () => ({ status: left.shift(), results: [{ messageId: `${left.length}` }], error: 'Lost.' });
  const sent = [];
  await new Messenger(api, undefined, sendBatch).send({ channel: 'irc', to: 'me' }, CARD, sent);
  expect(sent).toEqual([['0']]);
  expect(api.logger.warn).toHaveBeenCalledTimes(warnings);
});
