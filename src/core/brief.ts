/** A skill that is installed for the job's agent. */
export interface InstalledSkill {
  /** As it is spelled there: "review" or "gstack-review". */
  name: string;
  file: string;
  /** The agent knows it as a slash command. Otherwise it is told to read the file. */
  isCommand: boolean;
}

/** What a method settled when its job was admitted. Its steps go by it, and the cards tell of it. */
export interface Brief {
  /** The gstack skills that the job runs, in order. */
  skills?: InstalledSkill[];
  /** A gstack skill that is not installed, so that one of Deputy's own methods stands in. */
  lacks?: string;
  /** Where the job is to save its plan. */
  planPath?: string;
  /** The saved plan that the job builds. */
  builds?: string;
  /** How the GSD commands that the job needs are spelled here. */
  gsd?: { spellings: Record<string, string> };
  /** The result is meant to become a pull request. */
  forPullRequest?: boolean;
  /** The job ships the owner's own branch too, so its pull request goes to this one, even if it changes nothing. */
  shipsInto?: string;
}

export const PLANS_FOLDER = 'plans';

export const GSTACK_INSTALL =
  'git clone --depth 1 https://github.com/garrytan/gstack.git ~/.claude/skills/gstack && cd ~/.claude/skills/gstack && ./setup';

/** The plan that git shows among a planning job's files: the one that it was told to save, or else the one that it did. */
export function savedPlanPath(brief: Brief | undefined, files: string[]): string | undefined {
  if (!brief?.planPath) return undefined;
  if (files.includes(brief.planPath)) return brief.planPath;
  return files.find((path) => path.startsWith(`${PLANS_FOLDER}/`) && path.endsWith('.md'));
}
