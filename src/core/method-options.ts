import { DeputyError } from './errors.ts';

/** "rounds=3" and "style=quick", as they are typed in a terminal or a chat. A bare name is a switch. */
export function typedOptions(pairs: string[]): Record<string, unknown> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, name, value = 'true'] = /^([\w-]+)(?:=(.+))?$/s.exec(pair) ?? [];
      if (!name) throw new DeputyError('input', `Write the option ${JSON.stringify(pair)} as NAME=VALUE: rounds=3.`);
      const isLiteral = /^(?:true|false|-?(?:0|[1-9]\d*)(?:\.\d+)?)$/.test(value);
      return [name.replaceAll('-', '_'), isLiteral ? JSON.parse(value) : value];
    }),
  );
}
