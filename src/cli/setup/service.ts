import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import type { Client } from '../../client/client.ts';
import { runnerArguments } from '../../client/launch.ts';
import { stopRunner } from '../../client/stop-runner.ts';
import { DeputyError } from '../../core/errors.ts';

// A runner that the gateway starts belongs to the gateway's service, and ends with it. One in its own service does not.

const LABEL = 'ai.openclaw.deputy';
const onMac = process.platform === 'darwin';

function serviceFile(): string {
  return onMac
    ? join(homedir(), 'Library/LaunchAgents', `${LABEL}.plist`)
    : join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user/deputy.service');
}

export function hasService(): boolean {
  return existsSync(serviceFile());
}

export async function canHaveService(): Promise<boolean> {
  return onMac || !(await execa('systemctl', ['--user', 'show-environment'], { reject: false })).failed;
}

/** Returns the file that it wrote. */
export async function installService(client: Client): Promise<string> {
  if (!(await canHaveService())) {
    throw new DeputyError(
      'unavailable',
      'There is no systemd user session here. Leave out --service: the runner starts on demand.',
    );
  }
  const file = serviceFile();
  const command = [process.execPath, ...runnerArguments(client.program), '--stay'];
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, (onMac ? launchdAgent : systemdUnit)(command, client.paths.home));
  await stopRunner(client);
  if (onMac) {
    await bootOut();
    await execa('launchctl', ['bootstrap', macDomain(), file]);
  } else {
    await execa('systemctl', ['--user', 'daemon-reload']);
    await execa('systemctl', ['--user', 'enable', '--now', 'deputy.service']);
  }
  return file;
}

/** False if there was none. */
export async function removeService(): Promise<boolean> {
  if (!hasService()) return false;
  const isManaged = !onMac && (await canHaveService());
  if (onMac) await bootOut();
  if (isManaged) await execa('systemctl', ['--user', 'disable', '--now', 'deputy.service']);
  rmSync(serviceFile());
  if (isManaged) await execa('systemctl', ['--user', 'daemon-reload']);
  return true;
}

const macDomain = (): string => `gui/${userInfo().uid}`;

/** It fails where the agent is not loaded, which is as good. */
async function bootOut(): Promise<void> {
  await execa('launchctl', ['bootout', `${macDomain()}/${LABEL}`], { reject: false });
}

function systemdUnit(command: string[], home: string): string {
  const quoted = (text: string): string => JSON.stringify(text).replaceAll('%', '%%');
  return `[Unit]
Description=Deputy runner

[Service]
ExecStart=${command.map((word) => quoted(word).replaceAll('$', () => '$$')).join(' ')}
Environment=${quoted(`DEPUTY_HOME=${home}`)}
Restart=on-failure
RestartSec=5

[Install]
WantedBy=default.target
`;
}

function launchdAgent(command: string[], home: string): string {
  const text = (value: string): string => `<string>${value.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key>${text(LABEL)}
  <key>ProgramArguments</key><array>${command.map(text).join('')}</array>
  <key>EnvironmentVariables</key><dict><key>DEPUTY_HOME</key>${text(home)}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict></plist>
`;
}
