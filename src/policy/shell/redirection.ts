import type { Redirection } from 'unbash';
import type { Effects } from '../effects.ts';
import { UNKNOWN } from '../value.ts';
import type { Context } from './call.ts';
import type { Expansion } from './expansion.ts';

/** Judges the files that a command is redirected to and from, and runs it between them. Returns the output left over. */
export function redirect(
  effects: Effects,
  redirections: readonly Redirection[],
  words: Expansion,
  context: Context,
  run: (context: Context) => string,
): string {
  if (redirections.length === 0) return run(context);
  const cwd = words.folder();
  const sinks: { path: string; appends: boolean }[] = [];
  let { stdin } = context;
  for (const item of redirections) {
    if (item.type === 'HereDoc') {
      stdin = item.body.parts ? words.join(item.body.parts) : item.body.text;
    } else if (item.type === 'HereString') {
      stdin = item.target && words.text(item.target);
    } else {
      for (const target of item.target ? words.fields(item.target) : []) {
        if (item.operator.endsWith('&') && /^(?:\d+-?|-)$/.test(target)) continue;
        const path = effects.resolve(target, cwd);
        effects.touch(item.operator === '<' ? 'read' : 'write', target, cwd);
        if (item.operator.startsWith('<')) stdin = effects.contents.get(path) ?? UNKNOWN;
        else if (item.descriptor?.type !== 'FileDescriptor' || item.descriptor.value === 1) {
          sinks.push({ path, appends: item.operator.endsWith('>>') });
        }
      }
    }
  }
  const output = run({ variables: context.variables, stdin });
  for (const { path, appends } of sinks) {
    if (path !== '/dev/null') effects.show(output);
    effects.contents.set(path, (appends ? (effects.contents.get(path) ?? '') : '') + output);
  }
  return sinks.length > 0 ? '' : output;
}
