import { expect, test } from 'vitest';
import { machineVariables } from './machine-variables.ts';

test('mirrors, certificates and toolchains are passed on, and no login is', () => {
  const needed = {
    GOPROXY: 'https://mirror.example',
    PIP_CERT: '/ca.pem',
    https_proxy: 'http://proxy',
    JAVA_HOME: '/jdk',
  };
  const env = { ...needed, PIP_INDEX_URL: 'https://me:sesame@mirror.example', NPM_TOKEN: 'sesame', EDITOR: 'vi' };
  expect(machineVariables(env)).toEqual({ passed: Object.keys(needed), withheld: ['PIP_INDEX_URL'] });
});
