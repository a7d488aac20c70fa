import type { Repository } from '../../core/repository.ts';
import type { CiRun, Comment, Forge, LabelledIssue, NewPullRequest, PullRequest, Upload } from '../forge.ts';
import { oldestFirst, placeOf } from '../forge.ts';
import type { RawComment, RawIssue, RawPull, RawReview, User } from './shapes.ts';
import { commentOf, GitHubLike, issueOf, reviewOf } from './shapes.ts';

interface RawCheck {
  id: number;
  name: string;
  conclusion: string | null;
  started_at: string;
  completed_at: string | null;
  html_url: string;
  app: { slug: string } | null;
  output: { title: string | null; summary: string | null; text: string | null };
}

type RawEvent = { event: string; label?: { name: string }; actor: User; created_at: string };
type OnDiff = RawComment & { path: string; line: number | null; pull_request_review_id: number | null };

const FAILED = ['failure', 'timed_out', 'startup_failure'];
/** As HTML, a private repository's pictures have addresses that need no login. */
const AS_HTML = 'application/vnd.github.html+json';
const UPLOADS = /^(?:private-)?user-images\.githubusercontent\.com$/;

export class GitHub extends GitHubLike implements Forge {
  async canWrite(person: string): Promise<boolean> {
    if (!person) return false;
    if (person.toLowerCase() === this.repository.owner.toLowerCase()) return true;
    const path = `${this.root}/collaborators/${encodeURIComponent(person)}/permission`;
    return ['admin', 'write'].includes((await this.api.find<{ permission: string }>(path))?.permission ?? '');
  }

  async tipOf(branch: string): Promise<string | undefined> {
    const path = `${this.root}/git/ref/heads/${branch.split('/').map(encodeURIComponent).join('/')}`;
    return (await this.api.find<{ object: { sha: string } }>(path))?.object.sha;
  }

  async labelled(label: string): Promise<LabelledIssue[]> {
    const all = await this.api.list<RawIssue>(`${this.root}/issues?state=open&labels=${encodeURIComponent(label)}`);
    const issues: LabelledIssue[] = [];
    for (const issue of all.map(issueOf).filter(({ isPullRequest }) => !isPullRequest)) {
      const events = await this.api.list<RawEvent>(`${this.root}/issues/${issue.number}/events`);
      const last = events.findLast(
        (one) => one.event === 'labeled' && one.label?.name.toLowerCase() === label.toLowerCase(),
      );
      issues.push({ ...issue, labelled: last?.actor ? { by: last.actor.login, at: last.created_at } : undefined });
    }
    return issues;
  }

  async uploads({ number }: { number: number }): Promise<Upload[]> {
    type Html = { body_html?: string };
    const path = `${this.root}/issues/${number}`;
    const issue = await this.api.get<Html>(path, AS_HTML);
    const texts = [issue, ...(await this.api.list<Html>(`${path}/comments`, { accept: AS_HTML }))];
    const sources = texts.flatMap(({ body_html = '' }) => [...body_html.matchAll(/<img [^>]*?(?<= )src="([^"]+)"/g)]);
    const urls = sources.flatMap(([, source = '']) => URL.parse(source.replaceAll('&amp;', '&')) ?? []);
    const isUpload = ({ protocol, host, pathname }: URL): boolean =>
      protocol === 'https:' &&
      (UPLOADS.test(host) || (host === this.repository.host && pathname.startsWith('/user-attachments/')));
    return [...new Set(urls.filter(isUpload).map(String))].map((url) => () => this.api.bytes(url));
  }

  async find(from: Repository, branch: string): Promise<PullRequest | undefined> {
    const head = encodeURIComponent(this.headName(from, branch));
    const [open] = await this.api.get<RawPull[]>(`${this.root}/pulls?state=open&head=${head}`);
    return open && this.pullOf(open);
  }

  async open({ title, body, base, from, branch, draft }: NewPullRequest): Promise<PullRequest> {
    const head = this.headName(from, branch);
    return this.pullOf(await this.api.change('POST', `${this.root}/pulls`, { title, body, base, head, draft }));
  }

  changes(): Promise<Map<number, string>> {
    return this.changesBy('sort=updated&direction=desc&per_page=50');
  }

  async comments(number: number): Promise<Comment[]> {
    const reviews = await this.api.list<RawReview>(`${this.root}/pulls/${number}/reviews`);
    const onDiff = await this.api.list<OnDiff>(`${this.root}/pulls/${number}/comments`);
    // The owner sees their own review before they have sent it.
    const unsent = reviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id);
    return oldestFirst([
      ...reviews.filter(({ id }) => !unsent.includes(id)).map(reviewOf),
      ...onDiff
        .filter(({ pull_request_review_id: review }) => !unsent.includes(review ?? 0))
        .map((comment) => ({ ...commentOf('diff', comment), place: placeOf(comment.path, comment.line) })),
      ...(await this.issueComments(number)),
    ]);
  }

  async runs(commit: string): Promise<CiRun[]> {
    const checks = await this.api.list<RawCheck>(`${this.root}/commits/${commit}/check-runs`, { within: 'check_runs' });
    const newest = new Map(checks.toSorted((a, b) => a.id - b.id).map((check) => [check.name, check]));
    return [...[...newest.values()].map((check) => this.#runOf(check)), ...(await this.statuses(commit))];
  }

  #runOf({ id, name, conclusion, started_at, completed_at, html_url, app, output }: RawCheck): CiRun {
    return {
      id: `check-${id}`,
      name,
      state: conclusion === null ? 'pending' : FAILED.includes(conclusion) ? 'failed' : 'passed',
      at: completed_at ?? started_at,
      url: html_url,
      summary: [output.title, output.summary, output.text].filter(Boolean).join('\n') || undefined,
      // A job of Actions has the number of its check.
      log: app?.slug === 'github-actions' ? `${this.root}/actions/jobs/${id}/logs` : undefined,
    };
  }
}
