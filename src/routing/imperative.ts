/** A clause that tells someone to do something. */
export interface Imperative {
  /** `code` is a verb of the trade; `probe` needs a fault to look for; what `make` asks for must itself be software. */
  kind: 'code' | 'repair' | 'probe' | 'change' | 'make' | 'wish' | 'plan' | 'skill';
  verb: string;
  /** What the verb acts on, without where or why. Empty for "fix it", where the rest of the message says what. */
  object: string;
  /** The part of the clause that tells of the work, without any topic: "about Kubernetes" is none of it. */
  work: string;
  /** It has a topic, which may run on into the next clauses. */
  hasTopic?: boolean;
}

const SKILLS =
  'review|qa|qa-only|cso|ship|investigate|design-(?:review|consultation|shotgun|html)|benchmark|canary|retro|autoplan|office-hours|plan-(?:ceo|eng|design|devex)-review|devex-review|document-release|land-and-deploy';

/** A gstack skill as a command, or gstack itself. */
export const SKILL = `(?:/(?:gstack-[a-z-]+|${SKILLS})(?![\\w/-])|gstack\\b)`;

/** Looks up each verb of a table of `|`-separated verbs by kind. */
export function kindsByVerb(table: Partial<Record<Imperative['kind'], string>>): Map<string, Imperative['kind']> {
  const entries = Object.entries(table) as [Imperative['kind'], string][];
  return new Map(entries.flatMap(([kind, verbs]) => verbs.split('|').map((verb) => [verb, kind] as const)));
}
