import { fieldSpans, keySpans, placeSpans, type Span, shapeSpans } from './secret-patterns.ts';
import { SHORTEST_SECRET, secretsOfSetting, spellingsOf } from './secret-values.ts';
import { vendorTokenSpans } from './vendor-tokens.ts';

/** A copy of a JSON value with the secrets in its strings masked. Redacting twice changes nothing more. */
export type Redactor = <T>(value: T) => Promise<T>;

const MASK = '[redacted]';

export function createRedactor(knownSecrets: string[]): Redactor {
  const known = new Set(knownSecrets.filter((secret) => secret.length >= SHORTEST_SECRET).flatMap(spellingsOf));

  async function redactText(text: string, field: string): Promise<string> {
    const named = fieldSpans(field, text);
    if (text.length < SHORTEST_SECRET) return mask(text, named);
    const exact = [...known].flatMap((secret) => occurrences(secret, text));
    const tokens = [...shapeSpans(text), ...keySpans(text), ...(await vendorTokenSpans(text))];
    return mask(text, [...named, ...exact, ...placeSpans(text), ...tokens]);
  }

  async function redact(value: unknown, field: string): Promise<unknown> {
    if (typeof value === 'string') return redactText(value, field);
    if (value === null || typeof value !== 'object') return value;
    const entries: [string, unknown][] = [];
    for (const [key, inner] of Object.entries(value)) {
      entries.push([await redactText(key, ''), await redact(inner, Array.isArray(value) ? field : key)]);
    }
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }

  return async <T>(value: T) => (await redact(value, '')) as T;
}

/** The secrets in the variables that are named like one. */
export function secretsIn(env: Record<string, string | undefined>): string[] {
  return Object.entries(env).flatMap(([name, value = '']) => secretsOfSetting(name, value));
}

function occurrences(secret: string, text: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
    spans.push([at, at + secret.length]);
  }
  return spans;
}

/** Every line stays, and so does a plus or minus that begins one: a masked patch still parses. */
function mask(text: string, spans: Span[]): string {
  let masked = '';
  let done = 0;
  for (const [start, end] of spans.flatMap((span) => linesOf(span, text)).sort(([a], [b]) => a - b)) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

function linesOf([start, end]: Span, text: string): Span[] {
  return [...text.slice(start, end).matchAll(/[^\r\n]+/g)].flatMap(({ 0: line, index }): Span[] => {
    const from = start + index;
    const sign = text[from - 1] === '\n' && /^[ +-]/.test(line) ? 1 : 0;
    return line.length > sign ? [[from + sign, from + line.length]] : [];
  });
}
