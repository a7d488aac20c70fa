import type { z } from 'zod';

/** Takes what was asked for out of a seat's last words. Undefined means that they are nonsense. */
export type Reader<T> = (text: string) => T | undefined;

const MAX_ITEMS = 20;

export const prose: Reader<string> = (text) => (/[\p{L}\p{N}]/u.test(text) ? text.trim() : undefined);

/** The top-level items of a Markdown list. */
export const listItems: Reader<string[]> = (text) => {
  const items = [...text.matchAll(/^ ?(?:[-*+•]|\d+[.)])[ \t]+(\S.*)$/gm)].map(([, item = '']) => item.trim());
  return items.length > 0 ? distinct(items) : undefined;
};

export function distinct(items: string[]): string[] {
  return [...new Map(items.map((item) => [item.toLowerCase(), item])).values()].slice(0, MAX_ITEMS);
}

/** Models wrap JSON in fences and remarks. The last block that fits the schema counts. */
export function json<Schema extends z.ZodType>(schema: Schema): Reader<z.output<Schema>> {
  return (text) => {
    const fenced = text.split(/^ *```\w*[ \t\r]*$/m).reverse();
    for (const part of [...fenced, text]) {
      const parsed = schema.safeParse(parseJson(part.slice(part.indexOf('{'), part.lastIndexOf('}') + 1)));
      if (parsed.success) return parsed.data;
    }
    return undefined;
  };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
