// A program of its own, because the sandbox library keeps one configuration for a whole process.
// Standard input brings the request, then the answers about hosts. Standard error carries the questions.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import type { Containment } from '../core/agent.ts';
import { messageOf } from '../core/errors.ts';
import { HOST_QUESTION, STARTED, sandboxSettings, withForwardedPorts } from './sandbox.ts';

export interface ContainedRequest {
  command: string;
  cwd: string;
  containment: Containment;
}

async function main(): Promise<number> {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const { command, cwd, containment }: ContainedRequest = JSON.parse(String((await lines.next()).value));
  const answers = new Map<string, Promise<boolean>>();
  // ripgrep only looks for settings to protect in this process's own folder, which is empty.
  await SandboxManager.initialize({ ...sandboxSettings(containment), ripgrep: { command: 'true' } }, ({ host }) => {
    if (!answers.has(host)) {
      process.stderr.write(`${HOST_QUESTION}${JSON.stringify(host)}\n`);
      answers.set(
        host,
        lines.next().then(({ value }) => value === 'true'),
      );
    }
    return answers.get(host) ?? Promise.resolve(false);
  });
  try {
    const script = `cd "$DEPUTY_FOLDER" || exit\n${withForwardedPorts(command, containment.forwardPorts)}`;
    const wrapped = await SandboxManager.wrapWithSandbox(script);
    process.stderr.write(`${STARTED}\n`);
    const child = spawn('/bin/sh', ['-c', wrapped], {
      env: { ...process.env, DEPUTY_FOLDER: cwd },
      stdio: ['ignore', 1, 1],
    });
    return (await once(child, 'exit'))[0] ?? 1;
  } finally {
    await SandboxManager.reset();
  }
}

main().then(process.exit, (error) => {
  console.log(messageOf(error));
  process.exit(126);
});
