import { Courier } from '../../src/openclaw/courier.ts';
import { listen } from '../../src/openclaw/listener.ts';
import { Messenger } from '../../src/openclaw/messenger.ts';
import { Responder } from '../../src/openclaw/responder.ts';
import { Inbox } from './loopback.ts';

/** The plugin's own parts with no gateway around them, in one room of a channel that has no buttons. */
export function openPlainChat(client) {
  const inbox = new Inbox();
  const logger = { warn() {} };
  const media = { saveMediaBuffer: async (content) => ({ path: content.toString() }) };
  let failures = 0;
  const messenger = new Messenger(
    { logger, runtime: { config: { current() {} }, channel: { media } } },
    client,
    async ({ payloads: [{ text = '', mediaUrl: file }] }) => {
      if (failures > 0 && failures--) return { status: 'failed', error: new Error('The chat is down.') };
      const id = String(inbox.messages.length);
      inbox.messages.push({ id, text, file });
      return { status: 'sent', results: [{ messageId: id }] };
    },
  );
  const responder = new Responder(client, messenger);
  // Nobody types faster than the courier records a card, but a test does.
  let recorded;
  const watched = {
    paths: client.paths,
    callIfRunning: client.callIfRunning.bind(client),
    call: (...args) => (recorded = client.call(...args)),
  };
  const courier = new Courier(watched, messenger, logger);
  const callerOf = (peer, via = 'person') => ({
    channel: 'signal',
    peer,
    via,
    chat: { channel: 'signal', to: 'room' },
    conversation: 'signal:group:room',
  });

  return {
    messages: inbox.messages,
    next: inbox.next.bind(inbox),
    skipAll: inbox.skipAll.bind(inbox),
    callerOf,
    /** Returns whether Deputy took the message, which otherwise goes to the assistant. */
    async say(text, { from = 'owner', replyTo } = {}) {
      await recorded?.catch(() => {});
      if (text.startsWith('/deputy'))
        return (await responder.toTyped(text.slice('/deputy'.length), callerOf(from))) === '';
      const meant = await listen(client, callerOf(from), { text, replyTo });
      if (meant?.command) await responder.to(meant.command, callerOf(from), meant.language);
      return Boolean(meant?.command);
    },
    failNextSends(count) {
      failures = count;
    },
    close: () => courier.stop(),
  };
}
