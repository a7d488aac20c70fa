import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

export const TOKEN = 'gho_standInTokenOfTheOwner';

const PULL_REQUEST = {
  id: 'PR_shop',
  number: 4,
  title: 'Round prices',
  state: 'OPEN',
  url: 'https://github.com/acme/shop/pull/4',
};

/**
 * A stand-in for GitHub, which only lets the owner's token in: git's own `http-backend` on loopback, and the API on a
 * socket that the owner's `gh` is set to use. `acme/shop` and `acme/payroll` are private, and `nodejs/undici` public.
 */
export async function startCodeHost(folder: string) {
  const requests: { method: string; url: string; body: string }[] = [];
  const bare = join(folder, 'acme', 'shop.git');
  execFileSync('git', ['init', '-q', '--bare', '-b', 'main', bare]);

  const api = createServer(async (request, response) => {
    const { method = '', url = '' } = request;
    const body = (await buffer(request)).toString();
    requests.push({ method, url, body });
    const [status, answer, headers] = request.headers.authorization?.includes(TOKEN) ? answerTo(url, body) : [401, {}];
    const isText = typeof answer === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json', ...headers });
    response.end(isText ? answer : JSON.stringify(answer));
  });
  const git = createServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`owner:${TOKEN}`)}`) {
      return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    }
    const [PATH_INFO, QUERY_STRING = ''] = (request.url ?? '').split('?');
    const { 'content-type': CONTENT_TYPE, 'content-encoding': HTTP_CONTENT_ENCODING } = request.headers;
    const asked = { PATH_INFO, QUERY_STRING, CONTENT_TYPE, HTTP_CONTENT_ENCODING, REQUEST_METHOD: request.method };
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'owner',
      ...asked,
    };
    const backend = spawn('git', ['http-backend'], { env });
    request.pipe(backend.stdin);
    const output = await buffer(backend.stdout);
    const end = output.indexOf('\r\n\r\n');
    response.setHeader(
      'content-type',
      /Content-Type: (\S+)/.exec(output.subarray(0, end).toString())?.[1] ?? 'text/plain',
    );
    return response.end(output.subarray(end + 4));
  });
  const socket = join(folder, 'api.sock');
  await Promise.all([once(api.listen(socket), 'listening'), once(git.listen(0, '127.0.0.1'), 'listening')]);
  const { port } = git.address() as { port: number };

  return {
    bare,
    requests,
    /** Logs the owner's gh in. */
    logIn(home: string): void {
      const settings = join(home, '.config', 'gh');
      mkdirSync(settings, { recursive: true });
      writeFileSync(join(settings, 'config.yml'), `version: "1"\nhttp_unix_socket: ${socket}\n`);
      writeFileSync(join(settings, 'hosts.yml'), `github.com:\n  user: sam\n  oauth_token: ${TOKEN}\n`);
    },
    /** Makes `acme/shop` the origin of the owner's repository, and pushes `main` there. */
    async adopt(repository: string): Promise<void> {
      const run = (...args: string[]) => execFileSync('git', ['-C', repository, ...args]);
      run('remote', 'add', 'origin', 'https://github.com/acme/shop.git');
      run('config', `url.http://owner:${TOKEN}@127.0.0.1:${port}/.insteadOf`, 'https://github.com/');
      run('push', '-q', bare, 'HEAD:refs/heads/main');
    },
    close(): void {
      for (const server of [api, git]) server.close().closeAllConnections();
    },
  };
}

function answerTo(url: string, body: string): [status: number, answer: unknown, headers?: object] {
  const { pathname, search } = new URL(url, 'http://api');
  if (pathname === '/graphql') return [200, { data: dataFor(JSON.parse(body)) }];
  if (pathname === '/repos/acme/shop') return [200, { private: true, temp_clone_token: TOKEN }];
  if (pathname === '/repos/nodejs/undici') return [200, { private: false }];
  if (pathname === '/repos/nodejs/undici/readme') return [200, 'An HTTP client'];
  if (pathname === '/repos/acme/shop/pulls/4') return [200, 'diff --git a/price.js b/price.js\n'];
  if (pathname === '/repos/acme/shop/pulls/4/comments') {
    const next = { link: '<https://api.github.com/repositories/77/pulls/4/comments?page=2>; rel="next"' };
    return search.includes('page=2') ? [200, [{ body: 'second page' }]] : [200, [{ body: 'first page' }], next];
  }
  if (pathname === '/repos/acme/shop/issues/9')
    return [200, { url: 'https://api.github.com/repos/acme/payroll/issues/1', body: 'salaries' }];
  if (pathname === '/repos/acme/shop/issues/4/comments')
    return [201, { html_url: `${PULL_REQUEST.url}#issuecomment-1` }];
  return /payroll|hooks|user/.test(pathname)
    ? [200, { private: true, name: 'salaries' }]
    : [404, { message: 'Not Found' }];
}

function dataFor({ query, variables }): object {
  if (query.includes('createPullRequest'))
    return { createPullRequest: { pullRequest: { id: 'PR_new', url: 'https://github.com/acme/shop/pull/5' } } };
  if (query.includes('RepositoryNode'))
    return { node: { repository: { nameWithOwner: `acme/${variables.id.slice(3)}` } } };
  if (/\bnode\(/.test(query)) return { node: { body: variables.id === 'PR_payroll' ? 'salaries' : 'Ours' } };
  if (query.includes('pullRequest(')) return { repository: { pullRequest: PULL_REQUEST } };
  if (query.includes('pullRequests(')) return { repository: { pullRequests: { nodes: [] } } };
  const owner = { login: 'acme' };
  return {
    repository: { id: 'R_shop', name: 'shop', owner, viewerPermission: 'WRITE', defaultBranchRef: { name: 'main' } },
  };
}
