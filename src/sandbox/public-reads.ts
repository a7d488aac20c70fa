import type { Duplex } from 'node:stream';
import type { RequestInfo } from '@anthropic-ai/sandbox-runtime/dist/sandbox/request-filter.js';
import { isPublicHost } from '../policy/public-hosts.ts';

const LOGIN_HEADER = /^authorization$|token|api-?key/;
const GIT_FETCH = 'application/x-git-upload-pack-request';

/** The public hosts that one sandbox reads with no question. The proxy looks into each request to them. */
export class PublicReads {
  readonly #requests = new Map<string, number>();
  /** A program hung up on our certificate, as Java and browsers do. From then on the host is a question like any other. */
  readonly #distrusted = new Set<string>();

  /** Whether this connection goes ahead unasked, for its requests to be judged. */
  admits(host: string, port: number, connection: Duplex): boolean {
    if (!isPublicHost(host) || (port !== 443 && port !== 80) || this.#distrusted.has(host)) return false;
    const before = this.#requests.get(host);
    connection.once('close', () => this.#requests.get(host) === before && this.#distrusted.add(host));
    return true;
  }

  /** Whether the request only reads what is public. One with a login could leave data in a stranger's account. */
  async allows(host: string, { method, url, headers }: Request, info: RequestInfo): Promise<boolean> {
    this.#requests.set(host, (this.#requests.get(host) ?? 0) + 1);
    if (!isPublicHost(host) || [...headers.keys()].some((name) => LOGIN_HEADER.test(name))) return false;
    if (method === 'GET' || method === 'HEAD') return !(await info.unshownBody?.());
    const { pathname, search } = new URL(url);
    const isGit = pathname.endsWith('/git-upload-pack') && search === '' && headers.get('content-type') === GIT_FETCH;
    return method === 'POST' && isGit && !info.requestTargetIsAmbiguous;
  }
}
