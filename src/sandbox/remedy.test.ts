import { expect, test } from 'vitest';
import { remedyFor } from './remedy.ts';

const LINUX = { platform: 'linux', families: ['ubuntu', 'debian'], bwrap: '/usr/bin/bwrap', sysctl: () => '' };
const set = (setting, value) => ({ sysctl: (name) => (name === setting ? value : '') });

test.each([
  [{ bwrap: undefined }, '`sudo apt-get install -y bubblewrap socat`'],
  [{ bwrap: undefined, isRoot: true, families: ['rocky', 'rhel'] }, '`dnf install -y bubblewrap socat`'],
  [{ bwrap: undefined, families: ['nixos'] }, "this system's package manager"],
  [set('kernel.apparmor_restrict_unprivileged_userns', '1'), '"/usr/bin/bwrap" flags=(unconfined) { userns, }'],
  [set('user.max_user_namespaces', '0'), 'echo user.max_user_namespaces=16384 | sudo tee'],
  [{ inContainer: true }, '--security-opt seccomp=unconfined'],
  [{}, 'It said: No permission.'],
])('%j is told %j', (system, fix) => {
  expect(remedyFor('No permission.', { ...LINUX, ...system })).toContain(fix);
});
