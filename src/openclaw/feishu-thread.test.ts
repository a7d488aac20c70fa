import { expect, test } from 'vitest';
import { messageCaller, toolCallCaller } from './caller.ts';
import { withFeishuThread } from './feishu-thread.ts';

const GROUP = 'agent:main:feishu:group:oc_1';

function heard(ctx) {
  const base = { Provider: 'feishu', ChatType: 'group', SenderId: 'ou_1', SessionKey: GROUP, MessageSid: 'om_new' };
  const event = withFeishuThread({
    ctx: { ...base, ...ctx },
    originatingChannel: 'feishu',
    originatingTo: 'chat:oc_1',
  });
  const { chat, conversation } = messageCaller(event);
  return { text: event.ctx.BodyForCommands, thread: chat.threadId, conversation };
}

test.each([
  ['a message in a group', {}, undefined],
  ['a message in a thread', { RootMessageId: 'om_root' }, 'om_root'],
  ['the message that opens a topic', { SessionKey: `${GROUP}:topic:omt_1:sender:ou_1` }, 'om_new'],
  ['a reply in a direct chat', { ChatType: 'direct', RootMessageId: 'om_root' }, undefined],
])('%s is answered in the right place', (_, ctx, thread) => {
  expect(heard(ctx)).toMatchObject({ thread, conversation: 'feishu:group:oc_1' });
});

test('a button can name a thread, and typed text cannot', () => {
  const BodyForCommands = '/deputy diff 1 --thread om_root';
  expect(heard({ BodyForCommands, MessageSid: 'card-action-1' })).toMatchObject({
    text: '/deputy diff 1',
    thread: 'om_root',
  });
  expect(heard({ BodyForCommands })).toMatchObject({ text: BodyForCommands, thread: undefined });
});

test("the assistant's approval goes to its topic", () => {
  const requester = { channel: 'feishu', senderId: 'ou_1' };
  const { chat } = toolCallCaller({ requester, sessionKey: `${GROUP}:topic:om_root:sender:ou_1` });
  expect(chat).toMatchObject({ to: 'oc_1', threadId: 'om_root' });
});
