import type { SentFile } from './loopback.ts';

// From Feishu's pages on sending a message, on card JSON 2.0 and on uploading a file.
const LIMITS = { card: 30 * 1024, text: 150 * 1024, elements: 200, label: 100, file: 30 * 2 ** 20 };

interface Element {
  tag: string;
  content?: string;
  text?: { content: string };
  behaviors?: { value: unknown }[];
}

/** A card, a post, a text or a file. */
interface Content {
  header?: { title: { content: string }; template: string };
  body?: { elements: Element[] };
  zh_cn?: { content: { text: string }[][] };
  text?: string;
  file_key?: string;
}

/** What a message shows. It throws for one that Feishu would refuse. */
export function readMessage(raw: string, uploads: Map<string, SentFile>) {
  const { header, body, zh_cn, text: plain, file_key }: Content = JSON.parse(raw);
  const elements = body?.elements ?? [];
  const buttons = elements.flatMap(({ text, behaviors }) =>
    text ? { label: text.content, value: behaviors?.[0]?.value } : [],
  );
  if (Buffer.byteLength(raw) > (plain ? LIMITS.text : LIMITS.card)) throw new Error('its content is too long');
  if (raw.split('"tag":').length - 1 > LIMITS.elements) throw new Error('it has too many elements');
  if (buttons.some(({ label }) => !label || label.length > LIMITS.label)) throw new Error('a label does not fit');

  const post = zh_cn?.content.flat().map((part) => part.text) ?? [];
  const parts = [header?.title.content, plain, ...post, ...elements.map(({ content }) => content)];
  const text = parts.filter(Boolean).join('\n');
  const file = uploads.get(file_key ?? '');
  if (!text && !file) throw new Error('it is empty');
  return {
    /** A card's title, then its Markdown as sent. */
    text,
    colour: header?.template,
    buttons,
    files: file ? [file] : [],
    /** Whatever could notify someone, inside code too. */
    mentions: raw.match(/<at\s[^>]*>|"tag":"at"/g) ?? [],
  };
}

export function checkUpload({ text }: SentFile): void {
  if (!text || Buffer.byteLength(text) > LIMITS.file) throw new Error('the file is empty or too large');
}
