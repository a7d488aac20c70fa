import type { Action, Tier } from '../../core/action.ts';

/** A shell command, or any other action. */
export type Example = string | Action;

export interface Rule {
  tier: Tier;
  /** The tier in scope `host`, where that differs: no clone or sandbox stands behind the gate there. */
  hostTier?: Tier;
  /** The tier in a sandboxed job, where that differs: the sandbox contains what it does. */
  sandboxTier?: Tier;
  /** A sentence without its full stop, since what matched is added to it. */
  reason: string;
  forbidden?: 'always' | 'job';
  destructive?: true;
  leavesSandbox?: true;
  /** It acts on a server. Where the project starts its own in the sandbox, that is the job's to change. */
  service?: true;
  /** In the sandbox it reaches only Deputy, which keeps it for the result card. */
  outward?: true;
  /**
   * What a person may allow for the rest of a job: all that the rule matches, or the same host, tool or path again.
   * Leave it out where two matches can be far apart in harm, or where the rule says that we do not know.
   */
  grant?: 'rule' | 'host' | 'tool' | 'path';
  /**
   * Programs, with spaces between, and a pattern for their arguments joined by spaces.
   * A rule without any is raised by the effects that a program's model works out.
   */
  commands?: Record<string, RegExp>;
  match: Example[];
  noMatch: Example[];
}

/** For programs that match whatever their arguments are. */
export const ALWAYS = /^/;

/** Matches when one of the words, each a pattern, is a whole argument. */
export function anyOf(words: string): RegExp {
  return new RegExp(`(?:^| )(?:${words.trim().split(/\s+/).join('|')})(?:[ =]|$)`);
}

/** Matches when there are arguments, and none is one of the words. */
export function noneOf(words: string): RegExp {
  return new RegExp(`^(?!.*${anyOf(words).source}).`);
}

export function tool(name: string, input: Record<string, unknown> = {}): Action {
  return { kind: 'tool', tool: name, input };
}

/** Verbs that end something for good, as a pattern. */
const DESTROY_VERBS =
  'delete|del|destroy|remove|rm|rmdir|rmi|rb|drop|purge|prune|wipe|erase|nuke|terminate|truncate|teardown|decommission|deprovision|deregister|expunge|obliterate|flush|forget|revoke';

/** Matches such a verb as an argument or a part of one: `delete`, `apps:destroy`, `batch-delete-image`, `--delete`. */
export const DESTROYS = new RegExp(
  `(?:^| )(?:(?:[a-z]+[-:.])*(?:${DESTROY_VERBS})(?:[-:][\\w:-]+|all|file|db)?|--(?:delete|destroy|purge)[\\w-]*|(?:-X|--method=|--request=)delete)(?: |$)`,
  'i',
);
