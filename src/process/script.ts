import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { finished } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import type { Containment } from '../core/agent.ts';
import { DeputyError } from '../core/errors.ts';
import { isInside } from '../core/paths.ts';
import { tail } from '../core/text.ts';
import type { RunScript } from '../core/work.ts';
import type { ContainedRequest } from './contained.ts';
import { modelKeysIn } from './containment.ts';
import { HOST_QUESTION, STARTED, sandboxAdvice } from './sandbox.ts';
import { spawnTethered, type Tethered } from './tether.ts';

interface ScriptOptions {
  env: Record<string, string>;
  containment: Containment | undefined;
  timeoutMs: number;
  marker: string;
  signal: AbortSignal;
  /** `signal` aborts when the script has ended, and needs the answer no more. */
  permitHost(host: string, signal: AbortSignal): Promise<boolean>;
}

const KEPT_OUTPUT = 200_000;
/** A process that got away could hold the pipe open for ever. */
const DRAIN_MS = 2000;
const CONTAINED = fileURLToPath(new URL(`./contained${extname(import.meta.url)}`, import.meta.url));

export function scriptRunner({ env, containment, timeoutMs, marker, signal, permitHost }: ScriptOptions): RunScript {
  const keyless = Object.entries(env).filter(([name]) => !modelKeysIn(env).includes(name));
  // CI keeps test runners out of watch mode.
  const baseEnv = { ...Object.fromEntries(keyless), ...containment?.env, CI: 'true', NO_COLOR: '1' };

  return async (command, cwd, extra) => {
    signal.throwIfAborted();
    const ended = new AbortController();
    const scratch = mkdtempSync(join(tmpdir(), 'deputy_run-'));
    const options = { env: { ...baseEnv, ...extra }, marker };
    const script = containment
      ? spawnTethered(process.execPath, [CONTAINED], {
          ...options,
          cwd: scratch,
          env: { ...options.env, CLAUDE_CODE_TMPDIR: env.TMPDIR ?? '/tmp' },
        })
      : spawnTethered('/bin/sh', ['-c', `exec 2>&1 </dev/null\n${command}`], { ...options, cwd });

    let output = '';
    const add = (text: string): void => {
      output = tail(output + text, KEPT_OUTPUT);
    };
    script.child.stdout.setEncoding('utf8').on('data', add);
    const ask = (host: string): Promise<boolean> => permitHost(host, ended.signal);
    const started = containment
      ? converse(script, { command, cwd, containment: confinedTo(cwd, containment) }, ask, add)
      : true;
    const timeUp = AbortSignal.timeout(timeoutMs);
    const stop = AbortSignal.any([signal, timeUp]);
    stop.addEventListener('abort', () => void script.end(), { signal: ended.signal });

    const exitCode = await script.exited;
    const timedOut = timeUp.aborted;
    ended.abort();
    await script.end();
    await finished(script.child.stdout, { signal: AbortSignal.timeout(DRAIN_MS) }).catch(() => {});
    rmSync(scratch, { recursive: true, force: true });
    // The project's script has not failed if it never ran, as while Deputy's own files are being upgraded.
    if (!stop.aborted && !(await started)) {
      throw new DeputyError(
        'unavailable',
        `Deputy's sandbox could not start. Run \`deputy doctor\`. ${tail(output, 600)}`,
      );
    }
    const advice = containment && exitCode !== 0 && sandboxAdvice(output);
    return { exitCode, timedOut, output: stripVTControlCharacters(output).trimEnd() + (advice ? `\n\n${advice}` : '') };
  };
}

function confinedTo(cwd: string, containment: Containment): Containment {
  const readOnly = containment.readOnly.filter((path) => !isInside(cwd, path));
  return { ...containment, writable: [cwd, ...containment.writable], readOnly };
}

/** Answers the helper's questions until it ends. Returns whether it got as far as the command. */
async function converse(
  { child }: Tethered,
  request: ContainedRequest,
  permitHost: (host: string) => Promise<boolean>,
  add: (text: string) => void,
): Promise<boolean> {
  child.stdin.write(`${JSON.stringify(request)}\n`);
  let started = false;
  for await (const line of createInterface({ input: child.stderr })) {
    if (line === STARTED) started = true;
    else if (!line.startsWith(HOST_QUESTION)) add(`${line}\n`);
    else child.stdin.write(`${await permitHost(JSON.parse(line.slice(HOST_QUESTION.length))).catch(() => false)}\n`);
  }
  return started;
}
