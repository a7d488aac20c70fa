import { DeputyError } from '../../core/errors.ts';
import { isSameRepository, type Repository } from '../../core/repository.ts';
import type { HttpAnswer } from '../http.ts';
import { callApi } from './gh.ts';
import { readQuery } from './query.ts';
import { repositoryInSearch } from './search.ts';

/** What a contributor reads. Not hooks, keys, variables or secret scanning; nor forks or timelines, which show other repositories. */
const CONTENT = `readme|license|languages|contents|tarball|zipball|git|commits|compare|branches|tags|releases|pulls
  |issues(?!/[^/]+/(?:timeline|sub_issues?|parent|dependencies))|labels|milestones|contributors|topics|check-runs|check-suites|statuses
  |actions/(?:runs|jobs|workflows|artifacts)`.replace(/\s/g, '');
const OF_ANY = new RegExp(`^(?:$|/(?:${CONTENT})(?:/|$))`);
const OF_OWN = /^\/(?:rules|rulesets|deployments|code-scanning|dependabot\/alerts|actions\/caches)(?:\/|$)/;
const GENERAL = /^(?:|rate_limit|meta|(?:licenses|advisories)(?:\/[\w.-]+)?)$/;
/** GitHub puts short-lived tokens for a private repository into its answers. */
const TOKENS = /(?<="temp_clone_token": ?")[^"]+|(?<="download_url": ?"[^"?]{1,2000})\?token=[^"]*/g;
/** The others name scopes and organisations, which are the owner's business. */
const PASSED_HEADERS = ['content-type', 'content-disposition', 'link', 'etag', 'retry-after'];
const NODE_OWNER = 'query($id:ID!){node(id:$id){...on RepositoryNode{repository{nameWithOwner}}}}';

export interface HttpRequest {
  method: string;
  host: string;
  url: string;
  accept: string | undefined;
  body: string;
}

/** Answers a sandboxed `gh` with the owner's login, if it only reads the project's repository or a public one. */
export class GitHubReader {
  readonly #gh: string;
  readonly #own: Repository;

  constructor(gh: string, own: Repository) {
    this.#gh = gh;
    this.#own = own;
  }

  async read({ method, host, url, accept, body }: HttpRequest): Promise<HttpAnswer> {
    const { pathname, searchParams } = new URL(`http://${this.#own.host}${url}`);
    const path = pathname.replace(/^\/(?:api\/(?:v3\/?)?)?/, '');
    if (host.replace(/^api\./, '') !== this.#own.host) throw this.#refusal(host);
    if (path === 'graphql' && method === 'POST') return this.#query(body, accept);
    if (method !== 'GET') throw this.#refusal(`${method} ${path}`);
    if (/^(?:user|users\/[\w-]+)$/.test(path)) return this.#person(path);
    const [, name, rest = ''] = /^repos\/([\w.-]+\/[\w.-]+)(\/.*)?$/.exec(path) ?? [];
    if (name) await this.#assertPath(name, rest);
    else if (/^search\/(?:issues|commits|repositories|code)$/.test(path)) await this.#limitSearch(path, searchParams);
    else if (!GENERAL.test(path)) throw this.#refusal(path);
    const answer = await this.#call({
      path: `${path}${searchParams.size > 0 ? `?${searchParams}` : ''}` || '/',
      accept,
    });
    return name ? this.#cleaned(answer, name, rest) : answer;
  }

  async #query(body: string, accept: string | undefined): Promise<HttpAnswer> {
    const { request, repositories, nodes } = readQuery(JSON.parse(body), (what) => this.#refusal(what));
    for (const id of nodes) {
      const found = await this.#json({
        path: 'graphql',
        body: JSON.stringify({ query: NODE_OWNER, variables: { id } }),
      });
      repositories.add(found?.data?.node?.repository?.nameWithOwner ?? id);
    }
    for (const name of repositories) await this.#assertReadable(name);
    return this.#call({ path: 'graphql', accept, body: JSON.stringify(request) });
  }

  async #assertPath(name: string, rest: string): Promise<void> {
    const plain = decodeURIComponent(rest);
    // "owner:branch" compares with a fork, which may be private.
    const leadsOut = /(?:^|[/\\])\.\.(?:[/\\]|$)/.test(plain) || /^\/compare\/.*:/.test(plain);
    const isKnown = OF_ANY.test(plain) || (this.#isOwn(name) && OF_OWN.test(plain));
    if (leadsOut || !isKnown) throw this.#refusal(`repos/${name}${rest}`);
    await this.#assertReadable(name);
  }

  async #limitSearch(path: string, parameters: URLSearchParams): Promise<void> {
    const words = parameters.getAll('q').join(' ');
    const name = repositoryInSearch(words);
    const isPlain = path !== 'search/code' && !/\b(?:OR|NOT)\b|\bis:"?(?:private|internal)|visibility:/i.test(words);
    if (name) await this.#assertReadable(name);
    else if (!isPlain) throw this.#refusal(`a search for ${words}`);
    parameters.set('q', name ? words : `is:public ${words}`);
  }

  async #assertReadable(name: string): Promise<void> {
    if (this.#isOwn(name)) return;
    const isName = /^[\w-]+\/(?!\.\.?$)[\w.-]+$/.test(name);
    // The same answer for one that is private and one that is missing.
    if (!isName || (await this.#json({ path: `repos/${name}` }))?.private !== false) throw this.#refusal(name);
  }

  /** A person's name. The whole answer would hold their private details too. */
  async #person(path: string): Promise<HttpAnswer> {
    const answer = await this.#call({ path });
    const { login, id, name, html_url, message } = JSON.parse(answer.body.toString());
    return { ...answer, body: Buffer.from(JSON.stringify({ login, id, name, html_url, message })) };
  }

  #cleaned({ status, headers, body }: HttpAnswer, name: string, rest: string): HttpAnswer {
    // The next page is named by the repository's number, which says nothing to us.
    if (headers.link) headers.link = headers.link.replace(/\/repositories\/\d+/g, `/repos/${name}`);
    if (!headers['content-type']?.includes('json')) return { status, headers, body };
    const text = body.toString('latin1');
    // GitHub follows an issue that was moved to another repository.
    const movedTo = /^\/issues\/\d/.test(rest) && /"url": ?"[^"]*\/repos\/([^/]+\/[^/]+)\/issues\//.exec(text)?.[1];
    if (movedTo && movedTo.toLowerCase() !== name.toLowerCase()) throw this.#refusal('an issue that has moved');
    return { status, headers, body: Buffer.from(text.replace(TOKENS, ''), 'latin1') };
  }

  #isOwn(fullName: string): boolean {
    const [owner = '', ...name] = fullName.split('/');
    return isSameRepository({ host: this.#own.host, owner, name: name.join('/') }, this.#own);
  }

  async #call(request: Parameters<typeof callApi>[2]): Promise<HttpAnswer> {
    const answer = await callApi(this.#gh, this.#own, request);
    const passed = Object.entries(answer.headers).filter(([name]) => PASSED_HEADERS.includes(name));
    return { ...answer, headers: Object.fromEntries(passed) };
  }

  async #json(request: Parameters<typeof callApi>[2]) {
    const { status, body } = await this.#call(request);
    return status === 200 ? JSON.parse(body.toString()) : undefined;
  }

  #refusal(what: string): DeputyError {
    const { owner, name } = this.#own;
    return new DeputyError(
      'refused',
      `Deputy reads only ${owner}/${name} and public repositories for a job, and not ${what}.`,
    );
  }
}
