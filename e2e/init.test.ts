import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startAssistantModel } from './rig/assistant-model.ts';
import { FIX, startDeputy } from './rig/deputy.ts';
import { startGateway } from './rig/gateway.ts';
import { slowTest } from './rig/slow.ts';
import { startTelegram } from './rig/telegram.ts';

slowTest(
  'after `deputy init` alone, a gateway that was already running takes its first job; uninstall undoes it',
  async () => {
    const [deputy, telegram, assistant] = await Promise.all([startDeputy(), startTelegram(), startAssistantModel()]);
    rmSync(deputy.paths.home, { recursive: true });
    renameSync(deputy.projects, join(deputy.home, 'code'));
    const { DEPUTY_HOME: _, ...env } = deputy.env;
    const gateway = await startGateway({ plugin: 'none', config: [telegram.config, assistant.config], env });
    onTestFinished(async () => {
      await gateway.stop();
      await Promise.all([deputy.close(), telegram.close(), assistant.close()]);
    });

    const { stderr, exitCode } = await deputy.cli(['init'], { env: gateway.terminalEnv });
    expect(exitCode, stderr).toBe(0);
    expect(stderr).toMatch(/Projects: shop.*\nAllowed: local, telegram:111.*\nBilling: .*ANTHROPIC_API_KEY/);

    deputy.scene('add.js', FIX);
    telegram.say('/deputy fix add.js');
    await telegram.next('#1 shop · claude');
    await telegram.next('#1 shop: done');

    const gone = await deputy.cli(['uninstall', '--json'], { env: gateway.terminalEnv });
    expect(JSON.parse(gone.stdout)).toMatchObject({ removed: ['the OpenClaw plugin', 'the runner'], problems: [] });
    const { plugins } = JSON.parse((await gateway.cli(['plugins', 'list', '--json'])).stdout);
    expect(plugins.map(({ id }) => id)).not.toContain('deputy');
  },
  900_000,
);
