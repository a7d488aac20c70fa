import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** Where the program is. `command` is a path, or a name on the PATH of `env`. */
export function locate(command: string, env: Record<string, string>): string | undefined {
  const candidates = command.includes('/')
    ? [command]
    : (env.PATH ?? '').split(delimiter).map((one) => join(one, command));
  // A relative path would be looked up in the clone, which the agent can write.
  return candidates.find((path) => isAbsolute(path) && isProgram(path));
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
