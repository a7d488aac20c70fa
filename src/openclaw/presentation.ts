import { isUtf8 } from 'node:buffer';
import { type Button, type Card, lines } from '../cards/card.ts';
import type { Words } from '../cards/en.ts';
import { visible } from '../cards/visible.ts';
import { wordsIn } from '../cards/words.ts';
import { commandLine } from '../commands/command.ts';
import type { ChatAddress } from '../core/job.ts';
import { head, oneLine } from '../core/text.ts';
import type { MediaStore } from './api.ts';
import { carryingThread } from './feishu-thread.ts';
import { type Layout, layOut, RICH_CHANNELS } from './layout.ts';
import { label, prose } from './markup.ts';

/** Telegram, Discord and Feishu each take about 4,000 characters in one card. The rest is for the note of a cut. */
const CARD_LENGTH = 3700;
const TITLE_LENGTH = 120;
/** OpenClaw sends no more than 5 MiB by default, which every channel takes. */
const FILE_BYTES = 5_000_000;

const TONES = {
  success: { tone: 'success', accentColor: 0x2ecc71 },
  error: { tone: 'danger', accentColor: 0xe74c3c },
  info: { tone: 'info', accentColor: 0x3498db },
  approval: { tone: 'warning', accentColor: 0xe67e22 },
} as const;

const DISCORD_ROW = 5;
/** Discord refuses the whole card for a longer one, and OpenClaw shortens only the labels of a portable layout. */
const DISCORD_LABEL = 80;

type Action = { type: 'command'; command: string } | { type: 'callback'; value: string };

type PresentationBlock =
  | { type: 'text'; text: string }
  | {
      type: 'buttons';
      buttons: { label: string; style?: Button['style']; action: Action }[];
    };

/** One message, as `sendDurableMessageBatch` takes it. */
export interface Payload {
  text?: string;
  presentation?: { title?: string; tone: (typeof TONES)[Card['tone']]['tone']; blocks: PresentationBlock[] };
  channelData?: Record<string, unknown>;
  mediaUrl?: string;
}

/** The card, followed by its files. `media` is `api.runtime.channel.media`. */
export async function payloadsFor(card: Card, chat: ChatAddress, media: MediaStore): Promise<Payload[]> {
  if (Buffer.byteLength(card.attachment?.text ?? '') > FILE_BYTES) {
    const blocks = [...card.blocks, ...lines(wordsOf(card).tooLargeToAttach)];
    return payloadsFor({ ...card, blocks, attachment: undefined }, chat, media);
  }
  const { title, parts, whole } = drawn(card, chat.channel, 'attachedWhole');
  const files = [whole && { name: 'whole-card.txt', text: whole }, card.attachment].flatMap((file) => file || []);
  const attachments = files.map(({ name, text }) => filePayload(name, Buffer.from(text), media));
  return [messageOf(card, chat, title, parts), ...(await Promise.all(attachments))];
}

/** OpenClaw tells a picture from a document by its content. */
export async function filePayload(name: string, bytes: Buffer, media: MediaStore): Promise<Payload> {
  // It sends text only under an extension that it knows, and only if it is nearly all printable.
  const isText = isUtf8(bytes) && !name.endsWith('.pdf');
  const content = isText ? Buffer.from(bytes.toString().replace(/[^\P{Cc}\t\r\n]/gu, visible)) : bytes;
  const fileName = !isText || /\.(txt|md|json)$/.test(name) ? name : `${name}.txt`;
  const saved = await media.saveMediaBuffer(content, undefined, 'outbound', content.length, fileName);
  return { mediaUrl: saved.path };
}

/** The card as one text, with its buttons as commands to type. */
export function plainText(card: Card, channel: string): string {
  const { title, parts } = drawn(card, channel, 'notWhole');
  return asText(card, title, parts);
}

function drawn(card: Card, channel: string, cutNote: 'attachedWhole' | 'notWhole'): Layout & { title: string } {
  const isRich = RICH_CHANNELS.includes(channel);
  const plainTitle = prose(oneLine(card.title, TITLE_LENGTH), isRich);
  const title = isRich ? `**${plainTitle}**` : plainTitle;
  const { parts, whole } = layOut(card, channel, CARD_LENGTH - title.length - typeable(card).join('\n').length);
  return { title, parts: whole ? [...parts, wordsOf(card)[cutNote]] : parts, whole };
}

export function wordsOf({ title }: Card): Words {
  return wordsIn(/\p{Script=Han}/u.test(title) ? 'zh' : 'en');
}

function messageOf(card: Card, { channel, threadId }: ChatAddress, title: string, parts: string[]): Payload {
  switch (channel) {
    case 'telegram':
      return { presentation: presentationOf(card, [title, ...parts]) };
    case 'feishu': {
      const header = label(oneLine(card.title, TITLE_LENGTH));
      return { presentation: { ...presentationOf(card, parts, threadId), title: header } };
    }
    case 'discord':
      return { channelData: { discord: { components: discordComponents(card, [title, ...parts]) } } };
    case 'slack':
      return { presentation: slackPresentation(card, [title, ...parts]) };
    default:
      return { text: asText(card, title, parts) };
  }
}

function presentationOf(
  { tone, buttons }: Card,
  texts: string[],
  feishuThread?: string,
): NonNullable<Payload['presentation']> {
  const blocks: PresentationBlock[] = texts.map((text) => ({ type: 'text', text }));
  const pressable = buttons.map((button) => ({
    label: label(button.label),
    style: button.style,
    action: { type: 'command', command: carryingThread(slash(button), feishuThread) } as const,
  }));
  if (pressable.length > 0) blocks.push({ type: 'buttons', buttons: pressable });
  return { tone: TONES[tone].tone, blocks };
}

function slackPresentation({ tone, buttons }: Card, texts: string[]): Payload['presentation'] {
  const pressable = buttons.map((button) => ({
    label: label(button.label),
    style: button.style,
    action: { type: 'callback', value: `deputy:${commandLine(button.command)}` } as const,
  }));
  const blocks: PresentationBlock[] = texts.map((text) => ({ type: 'text', text }));
  if (pressable.length > 0) blocks.push({ type: 'buttons', buttons: pressable });
  return { tone: TONES[tone].tone, blocks };
}

/** Discord's own layout, since a portable one loses its colour there and is split at 2,000 characters, in mid-fence. */
function discordComponents({ tone, buttons }: Card, texts: string[]): object {
  const pressable = buttons.map((button) => ({
    label: head(label(button.label), DISCORD_LABEL),
    style: button.style ?? 'secondary',
    callbackData: slash(button),
    callbackDataKind: 'command',
  }));
  const rows = Array.from({ length: Math.ceil(pressable.length / DISCORD_ROW) }, (_, row) => ({
    type: 'actions',
    buttons: pressable.slice(row * DISCORD_ROW, (row + 1) * DISCORD_ROW),
  }));
  // OpenClaw forgets Discord's buttons after half an hour, and an approval waits for longer.
  const typed = buttons.map((button) => `\`${slash(button)}\``).join(' ');
  const commands = typed ? [`-# ${typed}`] : [];
  return {
    container: { accentColor: TONES[tone].accentColor },
    // Otherwise anybody's press would use the buttons up.
    reusable: true,
    blocks: [...[...texts, ...commands].map((text) => ({ type: 'text', text })), ...rows],
  };
}

function asText(card: Card, title: string, parts: string[]): string {
  return [title, ...parts, typeable(card).join('\n')].filter(Boolean).join('\n\n');
}

function typeable({ buttons }: Card): string[] {
  return buttons.map((button) => `${prose(label(button.label), false)}: \`${slash(button)}\``);
}

function slash({ command }: Button): string {
  return `/deputy ${commandLine(command)}`;
}
