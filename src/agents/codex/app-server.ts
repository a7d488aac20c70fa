import { createInterface } from 'node:readline';
import type { Config } from '../../core/config.ts';
import { messageOf } from '../../core/errors.ts';
import { findProgram, type Running, startProgram } from '../program.ts';
import { hardeningFlags } from './options.ts';
import type { Calls, Notice, ServerRequest } from './protocol.ts';

export type CodexSettings = Config['agents']['codex'];

const INSTALL = 'Install Codex with `npm i -g @openai/codex` and run `deputy init` again, or set "agents.codex.path".';

interface Message {
  id?: number | string;
  method?: string;
  result?: unknown;
  error?: { message: string };
}

/** One running `codex app-server`. Its JSON-RPC lacks the version field, which the libraries insist on. */
export class AppServer {
  readonly program: Running;
  onNotice: (notice: Notice) => void = () => {};
  /** A throw goes back as an error, which Codex takes for a denial. */
  onRequest: (request: ServerRequest) => Promise<unknown> = () => Promise.reject(new Error('No tools here.'));
  readonly #waiting = new Map<Message['id'], PromiseWithResolvers<unknown>>();

  constructor(settings: CodexSettings, place: { cwd: string; env: Record<string, string>; marker: string }) {
    const program = findProgram(settings.path ?? 'codex', place.env, INSTALL);
    this.program = startProgram(program, ['app-server', ...hardeningFlags(place.cwd)], place);
    createInterface({ input: this.program.child.stdout }).on('line', (line) => {
      this.#receive(line).catch((error) => console.error(`Codex said what Deputy cannot read: ${messageOf(error)}`));
    });
  }

  /** Returns its version. */
  async initialize(): Promise<string | undefined> {
    const clientInfo = { name: 'deputy', version: '1' };
    const { userAgent } = await this.call('initialize', { clientInfo, capabilities: { experimentalApi: true } });
    this.#send({ method: 'initialized' });
    return /\/(\d\S*)/.exec(userAgent)?.[1];
  }

  call<Method extends keyof Calls>(method: Method, params: object): Promise<Calls[Method]> {
    const id = this.#waiting.size;
    const answer = Promise.withResolvers<unknown>();
    this.#waiting.set(id, answer);
    this.#send({ id, method, params });
    return answer.promise as Promise<Calls[Method]>;
  }

  async #receive(line: string): Promise<void> {
    const message: Message = JSON.parse(line);
    const { id, method, result, error } = message;
    if (!method)
      return error ? this.#waiting.get(id)?.reject(new Error(error.message)) : this.#waiting.get(id)?.resolve(result);
    if (id === undefined) return this.onNotice(message as Notice);
    try {
      this.#send({ id, result: await this.onRequest(message as ServerRequest) });
    } catch (failure) {
      this.#send({ id, error: { code: -32000, message: messageOf(failure) } });
    }
  }

  #send(message: object): void {
    this.program.child.stdin.write(`${JSON.stringify(message)}\n`);
  }
}
