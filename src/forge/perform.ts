import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { DeputyError } from '../core/errors.ts';
import type { OutwardAct } from '../core/outward.ts';
import { runGh } from './github/gh.ts';
import type { Remote } from './remote.ts';

/** The command failed in a way that leaves open whether the code host acted on it. */
export class MaybeDone extends Error {}

/** gh was missing, logged out or offline. */
const NEVER_SENT = /ENOENT|gh auth login|HTTP 401|error connecting to|dial (?:tcp|unix)/;

/** Does a noted act as the owner. Returns the address of what it made, if the code host names one. */
export async function perform(remote: Remote, act: OutwardAct): Promise<string | undefined> {
  if (act.kind === 'push') return void (await remote.push(act));
  const { repository, address = '' } = remote;
  if (!repository) throw new DeputyError('conflict', `${remote.name} is no longer on a code host.`);
  const [program = '', ...args] = act.argv;
  // gh wants a repository around it, and in the owner's it would switch and delete branches.
  const cwd = mkdtempSync(join(tmpdir(), 'deputy-send-'));
  try {
    await execa('git', ['init', '--quiet', '--template='], { cwd });
    await execa('git', ['remote', 'add', 'origin', address], { cwd });
    const { failed, output, said } = await runGh(program, repository, args, { input: act.input, cwd });
    if (failed) throw new (NEVER_SENT.test(said) ? Error : MaybeDone)(`${program} failed: ${said}`);
    return /(?<=^|"html_url": ?")https?:\/\/[^\s"]+/m.exec(output.toString())?.[0];
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
