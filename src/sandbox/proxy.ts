import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import type { AddressInfo, Socket } from 'node:net';
import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
  selectParentProxyUrl,
  shouldBypassParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import type { Authority } from './authority.ts';
import { answerBrowsers } from './browsers.ts';
import { PublicReads } from './public-reads.ts';

/** How a sandbox reaches its proxy: on Linux by the socket, elsewhere by the port. */
export interface ProxyAddress {
  socket: string;
  port: number | undefined;
  token: string;
}

export interface HostRules {
  /** Patterns such as "*.example.com" or "127.0.0.1:5432". */
  allowed(): string[];
  /** Decides on any other host. */
  permit(host: string): Promise<boolean>;
}

/**
 * One sandbox's only way out. It runs in this process, made from the library's parts, because the library's manager
 * keeps one set of rules for a whole process.
 */
export async function openProxy(
  socket: string,
  env: Record<string, string>,
  rules: HostRules,
  authority: Authority,
): Promise<ProxyAddress & { close(): void }> {
  const token = randomBytes(16).toString('hex');
  const parentProxy = resolveParentProxy({
    http: env.HTTP_PROXY ?? env.http_proxy,
    https: env.HTTPS_PROXY ?? env.https_proxy,
    noProxy: env.NO_PROXY ?? env.no_proxy,
  });
  const parent = parentProxy && selectParentProxyUrl(parentProxy, { isHttps: true });
  const reads = new PublicReads();
  const permitted = new Set<string>();
  const isAllowed = (host: string, port: number): boolean =>
    rules.allowed().some((one) => matchesDomainPatternWithPort(host, port, one));
  const permit = async (host: string): Promise<boolean> => (await rules.permit(host)) && Boolean(permitted.add(host));
  // The library carries a request that it has looked into through any parent proxy, but with no login.
  const canLookInto = (host: string): boolean =>
    !permitted.has(host) && !(parent && (parent.username || shouldBypassParentProxy(parentProxy, host)));
  const server = createHttpProxyServer({
    proxyAuthToken: token,
    parentProxy,
    parentTunnel: parent && { url: parent },
    filter(port, spelled, connection) {
      const host = isValidHost(spelled) && canonicalizeHost(spelled);
      if (!host) return false;
      return isAllowed(host, port) || (canLookInto(host) && reads.admits(host, port, connection)) || permit(host);
    },
    mitmCA: authority.ca,
    tlsTerminateUpstreamCA: authority.trusted,
    shouldTerminateTLS: (host, port) => !isAllowed(host, port) && !permitted.has(host),
    refuseTunnel: async (_, host) => !(await permit(host)),
    requireHostMatch: true,
    ambiguousRequestTarget: 'asSpelled',
    async filterRequest(request, info = {}) {
      const { host = '', port = 0 } = info.target ?? {};
      const passes = isAllowed(host, port) || (await reads.allows(host, request, info)) || (await permit(host));
      return passes ? { action: 'allow' } : { action: 'deny', reason: `Sending to ${host} was not allowed.` };
    },
    // An allowed name must not lead to this machine, or to a cloud's metadata service.
    lookupFor: (port) => createResolvedAddressGuard({ allowedDomains: rules.allowed() }).lookupFor(port),
  });
  const connections = new Set<Socket>();
  server.on('connection', (one: Socket) => connections.add(one.on('close', () => connections.delete(one))));
  const bySocket = process.platform === 'linux';
  // Only this sandbox has the socket, but any program of the machine's could use a port.
  answerBrowsers(server, bySocket ? token : undefined, isAllowed);
  rmSync(socket, { force: true });
  await once(bySocket ? server.listen(socket) : server.listen(0, '127.0.0.1'), 'listening');
  return {
    socket,
    port: bySocket ? undefined : (server.address() as AddressInfo).port,
    token,
    close() {
      server.close();
      for (const one of connections) one.destroy();
    },
  };
}
