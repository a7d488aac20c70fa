import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Client } from '../../client/client.ts';
import { stopRunner } from '../../client/stop-runner.ts';
import { DeputyError, messageOf } from '../../core/errors.ts';
import { expandHome } from '../../core/paths.ts';
import { EXIT, ifInterrupted } from '../exit.ts';
import { promptYesNo } from '../prompts.ts';
import { isInteractive, type JsonOption, print, tell } from '../terminal.ts';
import { assistantInstructions, openClawVersion, removePlugin } from './openclaw-host.ts';
import { removeRoutingGuide } from './routing-guide.ts';
import { removeService } from './service.ts';

export interface UninstallOptions extends JsonOption {
  agentsMd?: string;
  yes?: boolean;
}

/** Undoes what `deputy init` did outside Deputy's own folder. That folder, and every job's branch, stay. */
export async function uninstall(client: Client, options: UninstallOptions): Promise<void> {
  const question = 'Stop the runner, and remove its service and the OpenClaw plugin? Your jobs and settings stay.';
  if (isInteractive() && !options.yes && !(await ifInterrupted('Nothing was removed.', () => promptYesNo(question)))) {
    throw new DeputyError('refused', 'Nothing was removed.');
  }
  const removed: string[] = [];
  const problems: string[] = [];
  /** One part that cannot be removed is no reason to leave the others. */
  async function remove(part: string, attempt: () => unknown): Promise<void> {
    try {
      if (!(await attempt())) return;
      removed.push(part);
      tell(`Removed ${part}.`, 'green');
    } catch (error) {
      problems.push(`Could not remove ${part}: ${messageOf(error)}`);
      tell(problems.at(-1) ?? '', 'red');
    }
  }
  const removeGuide = (file: string | undefined): Promise<void> =>
    remove(`the routing guide in ${file}`, () => file && removeRoutingGuide(file));

  await ifInterrupted('Run `deputy uninstall` again to finish.', async () => {
    // The plugin and the service go first, since either would start the runner again.
    if (await openClawVersion()) {
      await remove('the OpenClaw plugin', removePlugin);
      await removeGuide(await assistantInstructions());
    } else {
      tell('OpenClaw is not on PATH. If it has the plugin, run: openclaw plugins uninstall deputy', 'yellow');
    }
    await removeGuide(options.agentsMd && resolve(expandHome(options.agentsMd, homedir())));
    await remove('the user service', removeService);
    await remove('the runner', () => stopRunner(client));
  });

  const { home } = client.paths;
  const lines = [
    `Kept: ${home}, with your settings, history, signing key and the clones of unmerged jobs.`,
    "Kept: each job's branch. In a project, `git branch --list 'claw/delegation/*'` lists them.",
    'Unfinished jobs go on if you use Deputy again. If you need none of this, delete that folder yourself.',
    'Last, remove the command: npm uninstall -g openclaw-deputy',
  ];
  print(options, { removed, problems, kept: home }, lines.join('\n'));
  if (problems.length > 0) process.exitCode = EXIT.failed;
}
