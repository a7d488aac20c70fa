import { z } from 'zod';
import type { Words } from '../../../cards/en.ts';
import { oneLine } from '../../../core/text.ts';

const SEVERITIES = ['critical', 'high', 'medium', 'low'] as const;

const STANDINGS = ['confirmed', 'unverified', 'rejected'] as const;

const lowerCase = z.string().trim().toLowerCase();

/** A slip in one field should cost neither the finding nor the seat. A bad place makes it unverified. */
export const claimSchema = z.object({
  file: z.string().catch(''),
  line: z.coerce.number().int().catch(0),
  title: z.string().trim().min(1),
  detail: z.string().catch(''),
  severity: lowerCase.pipe(z.enum(SEVERITIES)).catch('medium'),
  cwe: matching(/^(?:CWE-?)?(\d{1,5})\b/i, (digits) => `CWE-${Number(digits)}`),
  owasp: matching(/^A(0?[1-9]|10)\b/i, (digits) => `A${digits.padStart(2, '0')}`),
});

export const rulingSchema = z.object({
  finding: z.coerce.number(),
  verdict: lowerCase.pipe(z.enum(['confirmed', 'rejected', 'unsure'])).catch('unsure'),
  why: z.string().catch(''),
  sameAs: z.number().optional().catch(undefined),
});

export interface Finding extends z.output<typeof claimSchema> {
  /** Its number before the verifier. */
  id: number;
  /** Whether that file has that line. */
  exists: boolean;
  standing: (typeof STANDINGS)[number];
  /** The verifier's reason, or why there is none. */
  why: string;
  by: string[];
  /** The finding that the verifier took it to repeat. */
  sameAs?: number;
}

function matching(pattern: RegExp, spell: (digits: string) => string): z.ZodType<string | undefined> {
  return z
    .unknown()
    .optional()
    .transform((given) => {
      const digits = pattern.exec(String(given).trim())?.[1];
      return digits && spell(digits);
    });
}

/** One finding for each fault, the confirmed and the gravest first. Two faults on one line stay two. */
export function mergeFindings(findings: Finding[]): Finding[] {
  let groups: Finding[][] = [];
  for (const finding of findings) {
    const isAlike = (group: Finding[]): boolean => group.some((other) => isSame(finding, other));
    groups = [...groups.filter((group) => !isAlike(group)), [...groups.filter(isAlike).flat(), finding]];
  }
  return groups
    .flatMap((group) => {
      const [lead] = group.toSorted(byWeight);
      return lead ? { ...lead, by: [...new Set(group.flatMap(({ by }) => by))] } : [];
    })
    .sort(byWeight);
}

function isSame(a: Finding, b: Finding): boolean {
  if (a.sameAs === b.id || b.sameAs === a.id) return a.exists && b.exists;
  const isNamedAlike = a.title.toLowerCase() === b.title.toLowerCase() || (a.cwe !== undefined && a.cwe === b.cwe);
  return a.file === b.file && a.line === b.line && isNamedAlike;
}

function byWeight(a: Finding, b: Finding): number {
  const standing = STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing);
  return standing || SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || a.id - b.id;
}

export function findingLine({ standing, severity, file, line, title, cwe }: Finding, words: Words['panel']): string {
  const labels = [words.standing[standing], severity, cwe].filter(Boolean).join(', ');
  return `[${labels}] ${oneLine(file, 200)}:${line} ${oneLine(title, 200)}`;
}

export function findingInFull(finding: Finding, words: Words['panel']): string {
  const provenance = `${words.foundBy}: ${finding.by.join(', ')}. ${words.verifier}: ${finding.why}`;
  return [`### ${findingLine(finding, words)}`, finding.detail, provenance].filter(Boolean).join('\n\n');
}
