import { fieldSpans, isLiteral, isSecretName, patternSpans, type Span } from './secret-patterns.ts';
import { vendorTokenSpans } from './vendor-tokens.ts';

/** A copy of a JSON value with the secrets in its strings masked. Redacting twice changes nothing more. */
export type Redactor = <T>(value: T) => Promise<T>;

const MASK = '[redacted]';
/** Anything shorter turns up in ordinary text by chance. */
const SHORTEST_SECRET = 8;

export function createRedactor(knownSecrets: string[]): Redactor {
  const known = new Set(
    knownSecrets
      .filter((secret) => secret.length >= SHORTEST_SECRET)
      .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())]),
  );

  async function redactText(text: string, field: string): Promise<string> {
    const named = fieldSpans(field, text);
    if (text.length < SHORTEST_SECRET) return mask(text, named);
    const exact = [...known].flatMap((secret) => occurrences(secret, text));
    return mask(text, [...named, ...exact, ...patternSpans(text), ...(await vendorTokenSpans(text))]);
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

/** The values of the variables that are named like secrets. A plain word, such as "postgres", would mask too much. */
export function secretsIn(env: Record<string, string | undefined>): string[] {
  return Object.entries(env).flatMap(([name, value = '']) => {
    const isDistinct = value.length >= SHORTEST_SECRET && !/^[a-z]{1,11}$/.test(value);
    return isSecretName(name) && isDistinct && isLiteral(value) ? [value] : [];
  });
}

function occurrences(secret: string, text: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) {
    spans.push([at, at + secret.length]);
  }
  return spans;
}

function mask(text: string, spans: Span[]): string {
  let masked = '';
  let done = 0;
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}
