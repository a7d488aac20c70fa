import { once } from 'node:events';
import { chmodSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { dirname } from 'node:path';
import { json } from 'node:stream/consumers';
import { DeputyError, messageOf } from '../../core/errors.ts';
import { MAX_REQUEST_BYTES, type Reply } from '../../core/wire.ts';
import type { Runner } from '../runner.ts';
import { callerSchema, dispatch, findOperation } from './dispatch.ts';

/** Serves the operations as `POST /<name>` on a socket that only this user can open. */
export async function serveSocket(runner: Runner, whileInUse: <T>(work: Promise<T>) => Promise<T>): Promise<Server> {
  async function answer(request: IncomingMessage, signal: AbortSignal): Promise<Reply> {
    const name = request.url?.slice(1) ?? '';
    try {
      if (!(Number(request.headers['content-length']) <= MAX_REQUEST_BYTES)) {
        throw new DeputyError('input', 'The request is too large for Deputy.');
      }
      const { passive } = findOperation(name);
      const { input, caller } = (await json(request)) as { input: unknown; caller: unknown };
      if (name !== 'runner.stop' && runner.isOutdated()) {
        runner.exit(true);
        return { restarting: true };
      }
      const work = dispatch(name, input, { runner, caller: callerSchema.parse(caller), signal });
      return { result: await (passive ? work : whileInUse(work)) };
    } catch (error) {
      const known = error instanceof DeputyError;
      if (known) void runner.log('warning', error.message, { operation: name, code: error.code });
      else if (!signal.aborted) void runner.log('error', String((error as Error).stack ?? error), { operation: name });
      return { error: { code: known ? error.code : 'internal', message: await runner.store.redact(messageOf(error)) } };
    }
  }

  const server = createServer({ requestTimeout: 0 }, async (request, response) => {
    const hangUp = new AbortController();
    response.on('close', () => hangUp.abort());
    response.end(JSON.stringify(await answer(request, hangUp.signal)));
  });
  const { socket } = runner.paths;
  claimFolder(dirname(socket));
  rmSync(socket, { force: true });
  await once(server.listen(socket), 'listening');
  chmodSync(socket, 0o600);
  return server;
}

/** The folder may be under /tmp, where someone else could have made it first. */
function claimFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (lstatSync(folder).uid !== process.getuid?.()) {
    throw new DeputyError('refused', `${folder} belongs to another user. Remove it, or set another DEPUTY_HOME.`);
  }
  chmodSync(folder, 0o700);
}
