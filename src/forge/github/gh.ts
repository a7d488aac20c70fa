import { execa } from 'execa';
import { DeputyError } from '../../core/errors.ts';
import type { Repository } from '../../core/repository.ts';
import { tail } from '../../core/text.ts';

const TIMEOUT_MS = 120_000;
/** The others name scopes and organisations, which are the owner's business. */
const PASSED_HEADERS = ['content-type', 'content-disposition', 'link', 'etag', 'retry-after'];

export interface HttpAnswer {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

/** Runs the owner's `gh`, with their login, on the project's repository. */
export async function runGh(
  program: string,
  { host, owner, name }: Repository,
  args: string[],
  { input = '', cwd = '/' } = {},
) {
  const env = { GH_REPO: `${host}/${owner}/${name}`, GH_HOST: host, GH_PROMPT_DISABLED: '1', NO_COLOR: '1' };
  const plain = { GH_DEBUG: '', DEBUG: '', GH_FORCE_TTY: '', CLICOLOR_FORCE: '' };
  const options = { cwd, input, reject: false, timeout: TIMEOUT_MS, stripFinalNewline: false };
  const result = await execa(program, args, { ...options, env: { ...env, ...plain }, encoding: 'buffer' });
  const said = tail(
    Buffer.from(result.stderr ?? [])
      .toString()
      .trim() ||
      (result.originalMessage ?? ''),
    600,
  );
  return {
    failed: result.failed,
    isWhole: !result.isMaxBuffer && !result.timedOut,
    output: Buffer.from(result.stdout ?? []),
    said,
  };
}

/** One request of the API. The token stays with `gh`, and never enters this process. */
export async function callApi(
  program: string,
  repository: Repository,
  { path, accept, body }: { path: string; accept?: string; body?: string },
): Promise<HttpAnswer> {
  const flags = [
    ...(body === undefined ? ['--method=GET'] : ['--method=POST', '--input=-']),
    ...(accept ? [`--header=Accept: ${accept}`] : []),
  ];
  const { output, isWhole, said } = await runGh(program, repository, ['api', '--include', ...flags, '--', path], {
    input: body,
  });
  const start = output.subarray(0, 64 * 1024).toString('latin1');
  const [head, status] = /^HTTP\/[\d.]+ (\d+).*?\r?\n\r?\n/s.exec(start) ?? [];
  if (!isWhole) throw new DeputyError('unavailable', 'The answer is over 100 MB, or took over two minutes.');
  if (!head) throw new DeputyError('unavailable', `The developer's gh could not reach ${repository.host}: ${said}`);
  const headers = [...head.matchAll(/^([\w-]+): (.*)$/gm)].map(([, name = '', value]) => [name.toLowerCase(), value]);
  return {
    status: Number(status),
    headers: Object.fromEntries(headers.filter(([name = '']) => PASSED_HEADERS.includes(name))),
    body: output.subarray(head.length),
  };
}
