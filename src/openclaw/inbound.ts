import { aborted } from 'node:util';
import type { Client } from '../client/client.ts';
import { messageOf } from '../core/errors.ts';
import type { Caller } from '../core/job.ts';
import { gsdCommandIn } from '../routing/gsd-command.ts';
import type { DispatchEvent, PluginApi } from './api.ts';
import { commandCaller, messageCaller, receivedCaller } from './caller.ts';
import { withFeishuThread } from './feishu-thread.ts';
import { type Heard, listen } from './listener.ts';
import { Repeats } from './repeats.ts';
import type { Responder } from './responder.ts';

const COMMAND = /^\/deputy(?:@\w+)?(?::|\s|$)/i;
const LEADING_MENTION = /^(?:@\w+|<@!?\w+>)[\s,:]+/;

/** Takes the messages that are for Deputy before the assistant's model sees them. */
export function registerInbound(
  api: PluginApi,
  client: Client,
  responder: Responder,
  isAbortWord: (text: string) => boolean,
): void {
  const repeats = new Repeats(client, api.logger);

  /** Null if the message is left to the assistant, as it is when Deputy is broken. */
  async function claim(heard: Heard, caller: Caller): Promise<string | null> {
    const meant = await listen(client, caller, heard).catch((error) => {
      api.logger.warn(`Deputy left a message to the assistant: ${messageOf(error)}`);
      return null;
    });
    return meant?.command ? responder.to(meant.command, caller, meant.language, meant.isRepeat) : null;
  }

  function take(event: DispatchEvent): Promise<string | null> {
    const {
      BodyForCommands,
      RawBody,
      MessageSid,
      Timestamp,
      WasMentioned,
      ReplyToId,
      ReplyToBody,
      media = [],
    } = event.ctx;
    const body = (BodyForCommands ?? RawBody ?? '').trim();
    const text = WasMentioned ? body.replace(LEADING_MENTION, '') : body;
    const heard = { text, replyTo: replyOf(ReplyToId, ReplyToBody), hasFiles: media.length > 0, sentAt: Timestamp };
    return repeats.guard(messageCaller(event), { id: MessageSid, text }, async (caller) => {
      if (COMMAND.test(text)) return responder.toTyped(text.replace(COMMAND, ''), caller);
      if (isAbortWord(text)) return null;
      // Whatever kept it from being heard, a GSD command gets its error and never goes to the model.
      return (await claim(heard, caller)) ?? (gsdCommandIn(text) ? responder.toTyped(text, caller) : null);
    });
  }

  // Of the hooks that can claim a message, only this one is told the chat's address and thread. It also gets buttons.
  api.on('reply_dispatch', async (event, { dispatcher, recordProcessed, markIdle, abortSignal }) => {
    if (event.sendPolicy !== 'allow') return undefined;
    const taken = take(withFeishuThread(event));
    // From an abort until we return, OpenClaw drops the session's messages. So the answer then goes on without it.
    const overtaken = abortSignal ? [aborted(abortSignal, taken).then(() => null)] : [];
    const text = await Promise.race([taken, ...overtaken]);
    if (text === null) return undefined;
    const queuedFinal = text !== '' && dispatcher.sendFinalReply({ text });
    recordProcessed('completed', { reason: 'deputy' });
    markIdle('message_completed');
    return { handled: true, queuedFinal, counts: dispatcher.getQueuedCounts() };
  });

  // OpenClaw answers "stop" and its like by itself, before any hook can claim them. They can only be overheard.
  api.on('message_received', async (event, context) => {
    const text = event.content.trim().replace(LEADING_MENTION, '');
    if (!isAbortWord(text)) return;
    const heard = { text, replyTo: replyOf(event.replyToId, event.replyToBody) };
    await repeats.guard(receivedCaller(event, context), { id: event.messageId, text }, (caller) =>
      claim(heard, caller),
    );
  });

  // A channel's own command menu calls this, and skips the hooks.
  api.registerCommand({
    name: 'deputy',
    description: 'Hand a coding task to an agent, or see what needs you',
    acceptsArgs: true,
    // Deputy has its own lists, and its refusal names the line to add.
    requireAuth: false,
    async handler(context) {
      const text = context.commandBody.trim().replace(COMMAND, '');
      const answer = (caller: Caller): Promise<string> => responder.toTyped(text, caller);
      const unsent = await repeats.guard(commandCaller(context), { text }, answer);
      return unsent ? { text: unsent } : { suppressReply: true };
    },
  });
}

function replyOf(id: string | undefined, text: string | undefined): Heard['replyTo'] {
  return id ? { id, text } : undefined;
}
