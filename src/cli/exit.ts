import { tell } from './terminal.ts';

export const EXIT = { done: 0, failed: 1, usage: 2, interrupted: 130 } as const;

/** Ends the command as interrupted, saying what that leaves behind. */
export function exitInterrupted(consequence: string): never {
  tell(`\n${consequence}`);
  process.exit(EXIT.interrupted);
}

/** Ctrl-C during `work` ends the command with these words. */
export async function ifInterrupted<T>(consequence: string, work: () => Promise<T>): Promise<T> {
  const leave = (): never => exitInterrupted(consequence);
  process.on('SIGINT', leave);
  try {
    return await work();
  } finally {
    process.off('SIGINT', leave);
  }
}

/** What Ctrl-C means for a job that is being watched. */
export function goesOn(job: string): string {
  return [
    `#${job} goes on without this terminal, and anything that it has asked you still waits.`,
    `  deputy logs -f ${job}   # watch it again`,
    `  deputy stop ${job}      # stop it, keeping its work`,
  ].join('\n');
}
