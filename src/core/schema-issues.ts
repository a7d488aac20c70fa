import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { head } from './text.ts';

/** What is wrong with a value, as sentences that name the key and what belongs there. Parse with `reportInput`. */
export function explainIssues(error: z.ZodError, schema: z.ZodType): string {
  return error.issues.map((issue) => explain(issue, schema)).join(' ');
}

function explain(issue: z.core.$ZodIssue, schema: z.ZodType): string {
  const where = issue.path.length > 0 ? `"${z.core.toDotPath(issue.path)}"` : 'The top level';
  if (issue.code === 'unrecognized_keys') {
    const known = keysAt(schema, issue.path);
    return issue.keys
      .map((key) => `"${z.core.toDotPath([...issue.path, key])}" is not a known key. ${suggest(key, known)}`.trim())
      .join(' ');
  }
  if (issue.code === 'custom') return `${where}: ${issue.message}`;
  if (issue.input === undefined) return `${where} is missing. Add it.`;
  const given = head(JSON.stringify(issue.input), 60);
  if (issue.code === 'invalid_value') return `${where} is ${given}. Use one of: ${issue.values.join(', ')}.`;
  if (issue.code === 'too_small' && issue.minimum === 1 && issue.origin !== 'number') {
    return `${where} must not be empty.`;
  }
  return `${where} is ${given}: ${issue.message.replace(/^Invalid input: /, '')}.`;
}

function suggest(key: string, known: string[]): string {
  if (known.length === 0) return '';
  const nearest = closest(key, known);
  return distance(key, nearest) <= Math.max(2, key.length / 2)
    ? `Did you mean "${nearest}"?`
    : `The keys here are: ${known.join(', ')}.`;
}

function keysAt(schema: z.ZodType, path: PropertyKey[]): string[] {
  type Node = z.core.JSONSchema.JSONSchema;
  let node: Node | undefined = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  for (const step of path) {
    node = (node?.properties?.[String(step)] ?? node?.items ?? node?.additionalProperties) as Node | undefined;
  }
  return Object.keys(node?.properties ?? {});
}
