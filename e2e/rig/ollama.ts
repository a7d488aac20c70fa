import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { vi } from 'vitest';
import { freePort } from './loopback.ts';
import { scratchDir } from './repository.ts';

const PROGRAM = fileURLToPath(new URL('../../.tools/ollama/bin/ollama', import.meta.url));

export const hasOllama = existsSync(PROGRAM);

/** Real Ollama on a port of its own, with a scratch HOME and these GGUF files as its models. */
export async function startOllama(models: Record<string, Buffer>) {
  const home = scratchDir();
  const host = `127.0.0.1:${await freePort()}`;
  const endpoint = `http://${host}`;
  const env = { PATH: process.env.PATH, HOME: home, OLLAMA_HOST: host, OLLAMA_NO_CLOUD: '1' };
  const ollama = execa({ cwd: home, env, extendEnv: false, stdin: 'ignore' });
  const server = ollama(PROGRAM, ['serve'], { reject: false, stdout: 'ignore', stderr: 'ignore' });
  async function close(): Promise<void> {
    server.kill();
    await server;
  }
  async function loaded(): Promise<string[]> {
    const { models } = (await (await fetch(`${endpoint}/api/ps`)).json()) as { models: { name: string }[] };
    return models.map(({ name }) => name);
  }

  try {
    await vi.waitFor(loaded, { timeout: 120_000, interval: 200 });
    for (const [name, gguf] of Object.entries(models)) {
      writeFileSync(join(home, 'model.gguf'), gguf);
      writeFileSync(
        join(home, 'Modelfile'),
        'FROM ./model.gguf\nTEMPLATE "{{ .System }} {{ .Prompt }}"\nPARAMETER repeat_penalty 1\n',
      );
      await ollama(PROGRAM, ['create', name]);
    }
  } catch (error) {
    await close();
    throw error;
  }
  return { endpoint, loaded, close };
}
