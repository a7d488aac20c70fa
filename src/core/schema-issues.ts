import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { head } from './text.ts';

type Issue = z.core.$ZodIssue;
type Node = z.core.JSONSchema.JSONSchema;

/** What is wrong with a value, as sentences that name the key and what belongs there. Parse with `reportInput`. */
export function explainIssues(error: z.ZodError, schema: z.ZodType): string {
  return error.issues.map((issue) => explain(issue, schema)).join(' ');
}

function explain(issue: Issue, schema: z.ZodType): string {
  const where = issue.path.length > 0 ? `"${z.core.toDotPath(issue.path)}"` : 'The top level';
  if (issue.code === 'unrecognized_keys') {
    const root = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
    return issue.keys
      .map((key) => `"${z.core.toDotPath([...issue.path, key])}" is not a known key. ${suggest(key, issue.path, root)}`)
      .join(' ')
      .trim();
  }
  if (issue.code === 'custom') return `${where}: ${issue.message}`;
  if (issue.input === undefined) return `${where} is missing. Add it.`;
  if (issue.input === null && issue.path.length > 0) return `${where} is null. Give it a value, or leave it out.`;
  // Of several forms, the one that was meant is that with the least wrong.
  const [meant] = issue.code === 'invalid_union' ? issue.errors.toSorted((a, b) => faults(a) - faults(b)) : [];
  if (meant) return meant.map((one) => explain({ ...one, path: [...issue.path, ...one.path] }, schema)).join(' ');
  const given = head(JSON.stringify(issue.input), 60);
  if (issue.code === 'invalid_value') return `${where} is ${given}. ${choices(issue.input, issue.values.map(String))}`;
  if (issue.code === 'too_small' && issue.minimum === 1 && issue.origin !== 'number') {
    return `${where} must not be empty.`;
  }
  if (issue.code === 'too_big' && issue.origin === 'int') return `${where} is too long for a number. Put it in quotes.`;
  return `${where} is ${given}: ${issue.message.replace(/^Invalid input: |\.$/g, '')}.`;
}

function faults(issues: Issue[]): number {
  if (issues.some(({ code, path }) => code === 'invalid_type' && path.length === 0)) return Number.MAX_SAFE_INTEGER;
  return issues.reduce((sum, issue) => sum + (issue.code === 'unrecognized_keys' ? issue.keys.length : 1), 0);
}

/** A key may be spelled in another style, mistyped, or right but at the wrong depth. */
function suggest(key: string, path: PropertyKey[], root: Node): string {
  const known = [...new Set(nodesAt(root, path).flatMap((node) => Object.keys(node.properties ?? {})))];
  if (known.length === 0) return '';
  const plain = (name = ''): string => name.toLowerCase().replace(/[\s_-]/g, '');
  const letters = (name: string): string => [...plain(name)].sort().join('');
  const nearest = known.find((name) => letters(name) === letters(key)) ?? closest(key, known);
  const gap = letters(nearest) === letters(key) ? 0 : distance(plain(key), plain(nearest));
  const elsewhere = pathsIn(root).filter((full) => plain(full.at(-1)) === plain(key.split('.').at(-1)));
  if (gap > 1 && elsewhere.length > 0) {
    const nested = (full: string[]): string =>
      `${full.map((name) => `"${name}": `).join('{ ')}…${' }'.repeat(full.length - 1)}`;
    return `Did you mean ${elsewhere.map(nested).join(' or ')}?`;
  }
  return gap <= Math.max(2, key.length / 2) ? `Did you mean "${nearest}"?` : `The keys here are: ${known.join(', ')}.`;
}

function nodesAt(node: Node | undefined, path: PropertyKey[]): Node[] {
  if (node?.anyOf) return node.anyOf.flatMap((form) => nodesAt(form, path));
  if (!node || path.length === 0) return node ? [node] : [];
  const below = node.properties?.[String(path[0])] ?? node.items ?? node.additionalProperties;
  return nodesAt(below as Node | undefined, path.slice(1));
}

function pathsIn(node: Node): string[][] {
  return Object.entries(node.properties ?? {}).flatMap(([name, below]) => [
    [name],
    ...pathsIn(below as Node).map((path) => [name, ...path]),
  ]);
}

/** A list too long to take in at a glance gives way to the value that was mistyped, if one was. */
function choices(given: unknown, values: string[]): string {
  const typed = head(String(given), 60).trim().toLowerCase();
  const nearest = closest(typed, values);
  const isTypo = values.length > 12 && distance(typed, nearest) <= 3;
  return isTypo ? `Did you mean "${nearest}"?` : `Use one of: ${values.join(', ')}.`;
}
