import type { Action, Scope } from '../core/action.ts';
import type { Place } from './place.ts';
import type { Example } from './rules/rule.ts';

/** An imaginary machine on which rules' examples are judged, so that they mean the same everywhere. */
export function testPlace(scope: Scope): Place {
  return {
    scope,
    workspace: scope === 'job' ? '/home/dev/.deputy/work/0b5e/repo' : '/home/dev/.openclaw/workspace',
    home: '/home/dev',
    deputyHome: '/home/dev/.deputy',
    temp: ['/tmp'],
    realpath: (path) => path,
    allowedHosts: ['registry.npmjs.org'],
    sandbox:
      scope === 'job'
        ? { visible: ['/usr', '/etc'], own: ['/tmp'], remote: 'git@github.com:acme/shop.git' }
        : undefined,
  };
}

export function exampleAction(example: Example): Action {
  return typeof example === 'string'
    ? { kind: 'shell', tool: 'Bash', input: { command: example }, command: example }
    : example;
}
