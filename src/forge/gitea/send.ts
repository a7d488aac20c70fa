import { DeputyError, messageOf } from '../../core/errors.ts';
import { headersOf, methodOf, type Send, TIMEOUT_MS } from '../http.ts';

const LARGEST_ANSWER = 100 * 1024 * 1024;

/** Gitea has no program of its own that every user has, so Deputy speaks to it. `site` is its address. */
export function sendToGitea(site: string, authorization: () => Promise<string | undefined>): Send {
  let known: string | undefined;
  return async (request) => {
    known ??= await authorization();
    const headers = [...headersOf(request), ...(known ? [['Authorization', known] as [string, string]] : [])];
    try {
      const response = await fetch(new URL(request.path, `${site}/api/v1/`), {
        method: methodOf(request),
        headers,
        body: request.body,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      if (response.status === 401) known = undefined;
      const chunks: Uint8Array[] = [];
      let size = 0;
      for await (const chunk of response.body ?? []) {
        chunks.push(chunk);
        size += chunk.length;
        if (size > LARGEST_ANSWER) throw new Error('The answer is over 100 MB.');
      }
      return { status: response.status, headers: Object.fromEntries(response.headers), body: Buffer.concat(chunks) };
    } catch (error) {
      throw new DeputyError('unavailable', `${site} could not be reached: ${messageOf(Object(error).cause ?? error)}`);
    }
  };
}
