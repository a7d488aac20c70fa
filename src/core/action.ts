export const TIERS = ['L0', 'L1', 'L2', 'L3', 'L4'] as const;

/** Tiers order as their names do, so `tier >= 'L3'` is a sound comparison. */
export type Tier = (typeof TIERS)[number];

/** `job` is an agent in its private clone; `host` is OpenClaw's own assistant on the real machine. */
export type Scope = 'job' | 'host';

/** One tool call of any agent. `tool` and `input` are as the agent sent them; the rest says what they mean. */
export type Action = { tool: string; input: Record<string, unknown> } & (
  | {
      kind: 'shell';
      command: string;
      /** Where the command starts, when that is not the workspace. */
      cwd?: string;
      /** The caller asked to run it outside the sandbox, or elevated. */
      unsandboxed?: boolean;
    }
  | { kind: 'read'; paths: string[] }
  | { kind: 'write'; paths: string[]; removes?: string[] }
  | { kind: 'fetch'; url: string }
  /** A contained command is reaching for a host that the sandbox does not allow yet. */
  | { kind: 'connect'; host: string }
  /** A message to another agent. `own` says that this one started it. */
  | { kind: 'message'; to: string; own: boolean }
  /** Anything else, MCP tools included: judged by its name and input. */
  | { kind: 'tool' }
);

export interface Verdict {
  tier: Tier;
  /** Ids of the rules that set the tier first, then the milder ones that matched. */
  rules: string[];
  /** One short sentence for the person who is asked. */
  reason: string;
  /** Nobody may allow it, in any mode: an agent's push, or an attempt on Deputy itself. */
  forbidden: boolean;
  /** It destroys work inside the workspace, so a checkpoint comes first. */
  destructive: boolean;
  /** It cannot succeed inside the OS sandbox, so allowing it means lifting the sandbox for this call. */
  leavesSandbox: boolean;
  /** Remote hosts that it names. Allowing the action allows these, so that nobody is asked twice. */
  hosts: string[];
  /** The new packages that it fetches. */
  packages: string[];
  /** All that would need asking is a push or a change on the code host, which Deputy notes for the result card. */
  outward: boolean;
  /** What a person must have allowed for the rest of the job to cover it. Missing when it can only be allowed once. */
  grants?: string[];
}

export type Permit = { allow: true; unsandboxed: boolean } | { allow: false; reason: string };

/** The whole action as a person should read it. */
export function describeAction(action: Action): string {
  switch (action.kind) {
    case 'shell':
      return action.command;
    case 'read':
      return `${action.tool} ${action.paths.join(' ')}`;
    case 'write':
      return [action.tool, ...action.paths, ...(action.removes ?? []).map((path) => `(deletes ${path})`)].join(' ');
    case 'fetch':
      return `${action.tool} ${action.url}`;
    case 'connect':
      return `connect to ${action.host}`;
    case 'message':
    case 'tool':
      return `${action.tool} ${JSON.stringify(action.input)}`;
  }
}
