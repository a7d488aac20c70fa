import { shellQuoted } from './text.ts';

/** Something that an agent meant to do on the code host. Deputy does it at the end, if a person says so. */
export type OutwardAct =
  | {
      kind: 'push';
      commit: string;
      branch: string;
      /** The remote's commit that it overwrites, when it is no fast-forward. */
      replaces?: string;
    }
  | {
      kind: 'command';
      /** The code host's own program first. Every file that the agent named is spelled out. */
      argv: string[];
      input?: string;
    };

/** The whole act, as the command that does it. */
export function describeAct(act: OutwardAct): string {
  if (act.kind === 'push') {
    const lease = act.replaces ? `--force-with-lease=${act.branch}:${act.replaces.slice(0, 12)} ` : '';
    return `git push ${lease}origin ${act.commit.slice(0, 12)}:${act.branch}`;
  }
  const words = act.argv.map((arg) =>
    arg.replace(/^(--[\w-]+=)?(.*)$/s, (_, flag = '', value) => flag + quoted(value)),
  );
  return words.join(' ') + (act.input === undefined ? '' : ` <<< ${quoted(act.input)}`);
}

function quoted(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : shellQuoted(text);
}

/** An act that a job keeps. One that is `sending` when no runner is at it may have been done, and is never repeated. */
export interface NotedAct {
  /** Later acts have higher numbers, so a press can say which it has seen. */
  number: number;
  act: OutwardAct;
  state: 'noted' | 'sending' | 'sent' | 'failed';
  url?: string;
  problem?: string;
}
