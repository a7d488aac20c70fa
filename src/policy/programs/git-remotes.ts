import { repositoryAt } from '../../core/repository.ts';
import type { Call } from '../shell/call.ts';
import { isOpaque } from '../value.ts';
import { isOwnRepository } from './forge.ts';
import { lists, type Options } from './options.ts';

const REMOTE = /^(?:[a-z+]+:\/\/(?!\/)|[\w.-]+@[\w.-]+:)/;

export function judgePush(call: Call, verb: string, options: Options): void {
  const { place, findings } = call.effects;
  const [remote = 'origin'] = options.operands;
  // With a lease, Deputy can hold the push to what the agent had seen.
  const forces = `-f -d --force --delete --mirror --prune ${place.sandbox ? '' : '--force-with-lease'}`;
  if (options.has(forces) || options.operands.some((operand) => /^[+:]/.test(operand))) call.raise('git.force-push');
  call.raise('git.push');
  const isOwn = verb === 'push' && remote === 'origin' && !options.has('--repo') && !findings.has('git.remote');
  if (place.sandbox && !isOwn) call.raise('git.push-elsewhere');
}

export function judgeNetwork(call: Call, verb: string, options: Options): void {
  if (!lists('clone fetch pull ls-remote submodule archive', verb)) return;
  if (options.operands.some((operand) => operand.startsWith('ext::'))) call.raise('shell.unknown');
  const url = [...options.operands, ...options.values('--remote')].find((operand) => REMOTE.test(operand));
  const [source = ''] = options.operands;
  if (url && isOwnRepository(call, repositoryAt(url))) call.raise('git.fetch');
  else if (url) call.effects.reach(url, 'network.fetch');
  else if (lists('fetch pull ls-remote', verb) && !/^[./]/.test(source)) judgeFetch(call);
  else if (verb === 'clone' && isOpaque(source)) call.raise('network.fetch');
}

/** A remote by name is the project's, or one that the sandbox will ask about. One that the command adds is asked about now. */
export function judgeFetch(call: Call): void {
  const { place, findings } = call.effects;
  call.raise(place.sandbox && !findings.has('git.remote') ? 'git.fetch' : 'network.fetch');
}
