export const SEVERITIES = ['low', 'medium', 'high', 'critical'] as const;
export const STRATEGIES = ['needle', 'global', 'trace'] as const;

export type Severity = (typeof SEVERITIES)[number];
export type Strategy = (typeof STRATEGIES)[number];
export type AuditVerdict = 'PASS' | 'CONDITIONAL_PASS' | 'ESCALATE';

export interface Citation {
  /** From the audited folder. */
  file: string;
  line: number;
  /** Of the whole file, as `sha256sum` gives it. That of one line would let a short password on it be guessed. */
  digest: string;
  /** The line, redacted and cut; absent where it must not be repeated. */
  text?: string;
}

/** Enough to run a search again, which is all the proof there can be that something is absent. */
export interface Search {
  patterns: string[];
  /** As ripgrep's `--glob` takes them. */
  globs: string[];
  files: number;
  /** Files in the scope that the gate's policy keeps from being read. */
  withheld: number;
  matches: number;
}

export interface Claim {
  id: string;
  text: string;
  severity: Severity;
  status: 'pass' | 'fail' | 'skipped';
  /** What was seen. */
  rationale: string;
  /** Absent where the claim was tested rather than searched for. */
  expect?: 'zero_matches' | 'matches_present';
  search?: Search;
  citations: Citation[];
}

export interface Reading {
  /** Null if no model answered. The citations are then the best passages. */
  answer: string | null;
  strategy: Strategy;
  model: string | null;
  subCalls: number;
  /** Why it read no further. */
  stopped: string;
  searches: { terms: string[]; matches: number }[];
  /** `read` is what the model was given; the rest of the scope was at most searched. */
  coverage: { files: number; bytes: number; filesRead: number; bytesRead: number };
  citations: Citation[];
}

export type AuditEvent =
  /** `subject` is the audited path; `manifest` is given from the same folder as citations are. */
  | { type: 'audit.started'; kind: 'security' | 'self' | 'read'; by: string; subject: string; manifest?: string }
  | { type: 'audit.claim'; claim: Claim }
  | { type: 'audit.read'; query: string; reading: Reading }
  | { type: 'audit.ended'; verdict: AuditVerdict; threshold: Severity }
  /** A person took the present policy, and any damage to the log, as the state to compare with. */
  | { type: 'audit.accepted'; by: string; changes: string[] };

/** The failed claims that count. */
export function findingsIn(claims: Claim[], threshold: Severity): Claim[] {
  const least = SEVERITIES.indexOf(threshold);
  return claims.filter(({ status, severity }) => status === 'fail' && SEVERITIES.indexOf(severity) >= least);
}

export function verdictOn(claims: Claim[], threshold: Severity): AuditVerdict {
  const findings = findingsIn(claims, threshold);
  const count = (wanted: Severity): number => findings.filter(({ severity }) => severity === wanted).length;
  if (count('critical') > 0 || count('high') >= 3) return 'ESCALATE';
  return findings.length > 0 ? 'CONDITIONAL_PASS' : 'PASS';
}

/** `blocker` is a critical failure of the self-audit, with its fix. */
export function failedAudit(blocker: string): string {
  return `Deputy failed its own audit. ${blocker} Then run \`deputy audit self\`.`;
}
