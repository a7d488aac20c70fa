import type { SentFile } from './loopback.ts';

// From Discord's "Component Reference" and "Create Message".
const LIMITS = { content: 2000, text: 4000, components: 40, row: 5, label: 80, customId: 100, file: 10 * 2 ** 20 };
const TYPE = { row: 1, button: 2, text: 10 };
const COMPONENTS_V2 = 1 << 15;

export interface Component {
  type?: number;
  content?: string;
  label?: string;
  custom_id?: string;
  accent_color?: number;
  flags?: number;
  components?: Component[];
}

/** What a message shows. It throws for one that Discord would refuse. */
export function readMessage(message: Component, files: SentFile[]) {
  const flatten = ({ components = [] }: Component): Component[] => components.flatMap((one) => [one, ...flatten(one)]);
  const components = flatten(message);
  const ofType = (type: number): Component[] => components.filter((one) => one.type === type);
  const texts = ofType(TYPE.text).map(({ content = '' }) => content);
  const buttons = ofType(TYPE.button).map(({ label = '', custom_id: id = '' }) => ({ label, id }));
  const { content = '', flags = 0 } = message;
  const fits = (length: number, limit: number): boolean => length >= 1 && length <= limit;
  const faults = Object.entries({
    'it is empty': !content.trim() && components.length + files.length === 0,
    'its content is too long': content.length > LIMITS.content,
    'layout components need their flag': texts.length > 0 && !(flags & COMPONENTS_V2),
    'layout components allow no content, and hide files': flags & COMPONENTS_V2 && (content || files.length > 0),
    'it has too many components': components.length > LIMITS.components,
    'its components have too much text': texts.join('').length > LIMITS.text,
    'a text is empty': texts.some((text) => !text.trim()),
    'a row is empty or too wide': ofType(TYPE.row).some((row) => !fits(row.components?.length ?? 0, LIMITS.row)),
    'a label is empty or too long': buttons.some(({ label }) => !fits(label.length, LIMITS.label)),
    'a custom_id is empty or too long': buttons.some(({ id }) => !fits(id.length, LIMITS.customId)),
    'a custom_id is repeated': new Set(buttons.map(({ id }) => id)).size < buttons.length,
    'a file is too large': files.some(({ text }) => Buffer.byteLength(text) > LIMITS.file),
  }).flatMap(([fault, isSo]) => (isSo ? fault : []));
  if (faults.length > 0) throw new Error(faults.join('; '));

  const text = [content, ...texts].filter(Boolean).join('\n');
  return {
    /** Discord's Markdown, as sent. */
    text,
    colour: components.find(({ accent_color }) => accent_color !== undefined)?.accent_color,
    buttons,
    files,
    /** Whatever could notify someone, inside code too. */
    mentions: text.match(/@everyone|@here|<@[!&]?\d+>/g) ?? [],
  };
}
