import type { Command } from '../commands/command.ts';
import type { Upload } from '../core/files.ts';
import type { CardTopic } from '../core/job.ts';
import { tail } from '../core/text.ts';

/** All text here is plain and may come from an agent. Whoever draws a card keeps it from becoming markup. */
export interface Card {
  /** Green, red, blue and orange, where there are colours. */
  tone: 'success' | 'error' | 'info' | 'approval';
  title: string;
  blocks: Block[];
  buttons: Button[];
  /** Sent as a file, where that is possible. */
  attachment?: { name: string; text: string };
  /** An agent's own pictures and files, which follow the card. */
  files?: Upload[];
  /** What a reply to this card is about. */
  about?: CardTopic;
}

export type Block =
  | { kind: 'text'; text: string }
  /** Output or a patch, in a fixed-width font. If it does not fit, its start may go. */
  | { kind: 'output'; text: string }
  /** What a person is asked to allow. No part of it may be hidden: what does not fit must go with it as a file. */
  | { kind: 'action'; text: string };

export interface Button {
  label: string;
  /** It never holds an agent's text. */
  command: Command;
  style?: 'success' | 'danger';
}

/** On Telegram a press takes all of a card's buttons away, so what answers a press leads back to the job. */
export function showButton(job: string): Button {
  return { label: `#${job}`, command: { verb: 'show', job } };
}

/** A text block of the lines that have something to say. */
export function lines(...parts: (string | false | null | undefined)[]): Block[] {
  const text = parts.filter(Boolean).join('\n');
  return text ? [{ kind: 'text', text }] : [];
}

export const OUTPUT_LENGTH = 2000;

export function outputBlock(text: string, limit = OUTPUT_LENGTH): Block[] {
  return text.trim() ? [{ kind: 'output', text: tail(text.trimEnd(), limit) }] : [];
}
