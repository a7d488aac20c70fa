import { expect, test } from 'vitest';
import { peersIn } from './openclaw-peers.ts';

test('owners and allowed senders become peers, however OpenClaw lets them be spelled', () => {
  const channels = {
    telegram: { allowFrom: [111, 'tg:222'], accounts: { work: { allowFrom: ['telegram:333'] } } },
    discord: { allowFrom: ['user:900719925474099312'] },
  };
  expect(peersIn(['telegram:111', 'feishu:ou_al'], channels)).toEqual([
    'telegram:111',
    'feishu:ou_al',
    'telegram:222',
    'telegram:333',
    'discord:900719925474099312',
  ]);
});

test('a wildcard, a group, a username or a channel that is off lets nobody in', () => {
  const channels = {
    telegram: { allowFrom: ['*', '@someone', 'accessGroup:staff'] },
    signal: { enabled: false, allowFrom: ['+15550100'] },
    defaults: { groupPolicy: 'open' },
  };
  expect(peersIn(['telegram:*', '*'], channels)).toEqual([]);
  expect(peersIn(undefined, undefined)).toEqual([]);
});
