import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newProject } from '../../e2e/rig/workspace.ts';
import { deputyPaths } from '../core/paths.ts';
import { containmentFor } from './containment.ts';
import { sandboxAdvice } from './sandbox.ts';

function contain(files, env = {}) {
  const home = newProject({ 'shop/.npmrc': 'registry=https://repository.example/', ...files });
  const paths = deputyPaths({ HOME: home });
  const workspace = join(home, 'shop');
  return { home, ...containmentFor({ workspace, paths, home, env, protect: [], allowedHosts: [], forwardPorts: [] }) };
}

test.each([
  [{ '.npmrc': '\uFEFF@shop:registry = https://mirror.example/npm/\r\n' }, {}],
  [{ '.yarnrc.yml': 'npmRegistryServer: "https://mirror.example"' }, {}],
  [{ '.config/pip/pip.conf': '[global]\nextra-index-url =\n  https://mirror.example:8443/simple\n' }, {}],
  [{ '.cargo/config.toml': '[source.ours]\nregistry = "sparse+https://mirror.example/index/"' }, {}],
  [{}, { GOPROXY: 'https://mirror.example,direct' }],
])("the user's mirror is open, and no other host: %j %j", (files, env) => {
  const { allowedHosts, hidden, home } = contain({ '.yarnrc': '# registry "https://old.example"', ...files }, env);
  expect(allowedHosts.filter((host) => host.endsWith('.example'))).toEqual(['mirror.example']);
  expect(hidden.filter((path) => path.startsWith(home))).toEqual([]);
});

test('a mirror on this machine opens its own port only', () => {
  const { allowedHosts, forwardPorts } = contain({ '.npmrc': 'registry=http://localhost:4873' });
  expect(forwardPorts).toEqual([4873]);
  expect(allowedHosts.filter((host) => /localhost|^127/.test(host))).toEqual(['127.0.0.1:4873']);
});

test('settings with a login are hidden, and their mirror is still used', () => {
  const { home, hidden, env } = contain({
    '.npmrc': 'registry=https://mirror.example/\n//registry.npmjs.org/:_authToken=sesame\n',
    '.pip/pip.conf': '[global]\nindex-url = https://me:sesame@mirror.example/simple\n',
  });
  expect(hidden).toEqual(expect.arrayContaining([join(home, '.npmrc'), join(home, '.pip/pip.conf')]));
  expect(readFileSync(env.npm_config_userconfig, 'utf8')).toBe('registry=https://mirror.example/\n');
  expect(readFileSync(env.PIP_CONFIG_FILE, 'utf8')).toBe('[global]\nindex-url = https://mirror.example/simple\n');
});

test.each([
  ['npm error code SELF_SIGNED_CERT_IN_CHAIN', 'NODE_EXTRA_CA_CERTS'],
  ['[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed', 'PIP_CERT'],
  ['npm error code E401', 'read-only token'],
])('%j is answered with its fix', (output, fix) => {
  expect(sandboxAdvice(output)).toContain(fix);
});
