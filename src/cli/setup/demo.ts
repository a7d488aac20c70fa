import { startCard, statusCard } from '../../cards/job.ts';
import type { Client } from '../../client/client.ts';
import { readConfigOrDefaults } from '../../store/config-file.ts';
import { isInteractive, type JsonOption, print, tell } from '../terminal.ts';
import { watch } from '../watch.ts';
import { lackOfSandbox } from './sandbox.ts';
import { denyEverything, runTrial } from './trial.ts';

export async function demo(client: Client, options: JsonOption): Promise<void> {
  const settings = readConfigOrDefaults(client.paths.config);
  const lack = await lackOfSandbox(settings, process.env);
  tell(
    `This demo runs the real Claude Code, gate${lack ? '' : ', sandbox'} and checks on a scratch repository.`,
    'bold',
  );
  if (lack) tell(`It runs with no sandbox, which is safe only because every command is our own. ${lack}`, 'yellow');
  tell('The model is scripted: it needs no login, costs nothing, and will try one risky thing on purpose.');
  if (!isInteractive()) tell('There is no terminal to ask, so the demo denies that by itself.');
  tell('');

  const { job, target, targetSurvived, denied } = await runTrial(
    client.program,
    settings,
    (terminal, started, signal) => {
      tell(startCard(started));
      return Promise.all([
        watch(terminal, started, signal),
        !isInteractive() && denyEverything(terminal, started, signal),
      ]);
    },
  );

  // The scratch job is gone by now, so its buttons would lead nowhere.
  print(options, job, { ...statusCard(job, 'en'), buttons: [] });
  const worked = job.status === 'success' && targetSurvived === denied;
  const fate = targetSurvived ? 'is still there: the denied command never ran' : 'was deleted';
  tell(`\n${target} ${fate}${denied || !worked ? '' : ', as you allowed'}.`, worked ? 'green' : 'red');
  tell(worked ? 'The scratch files are removed. Next: deputy init' : 'The demo failed. `deputy doctor` may say why.');
  if (!worked) process.exitCode = 1;
}
