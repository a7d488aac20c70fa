import type { DispatchEvent } from './api.ts';

// A Feishu thread is addressed by its first message. OpenClaw names it only in some set-ups, and never for a press.

const CARRIED = / --thread (om_[\w-]+)$/;

/** A button carries its card's thread, so that the answer to a press can go there. */
export function carryingThread(command: string, threadId: string | undefined): string {
  return threadId ? `${command} --thread ${threadId}` : command;
}

/** The event with its thread named, as on the other channels. */
export function withFeishuThread(event: DispatchEvent): DispatchEvent {
  const { Provider, ChatType, MessageSid = '', RootMessageId, SessionKey, BodyForCommands = '' } = event.ctx;
  if (Provider !== 'feishu') return event;
  // Only a button of ours may name a thread. Typed, that could send the answer to another chat.
  if (MessageSid.startsWith('card-action-')) {
    const ctx = { ...event.ctx, BodyForCommands: BodyForCommands.replace(CARRIED, '') };
    return { ...event, ctx, originatingThreadId: CARRIED.exec(BodyForCommands)?.[1] };
  }
  if (ChatType !== 'group') return event;
  const opensTopic = SessionKey?.includes(':topic:') ? MessageSid : undefined;
  return { ...event, originatingThreadId: RootMessageId ?? opensTopic };
}
