import { expect, test } from 'vitest';
import { newProject } from '../../e2e/rig/workspace.ts';
import { deputyPaths } from '../core/paths.ts';
import { createPolicy } from '../policy/classify.ts';
import { exampleAction } from '../policy/examples.ts';
import { placeOnDisk } from './place.ts';

test('installing by name what the project declares asks nothing', () => {
  const workspace = newProject({
    'pyproject.toml': '[project]\nkeywords = ["web"]\n[dependency-groups]\ntests = ["pytest>=8", "Freeze_Gun"]\n',
    'requirements-dev.txt': '\uFEFFruff==0.5 # lint\r\n# flask\r\nours @ https://example.com/ours.zip\r\n',
  });
  const place = placeOnDisk({ scope: 'job', workspace, paths: deputyPaths({ HOME: '/home/me' }), home: '/home/me' });
  const expected = {
    'pip install pytest freeze-gun': 'L2',
    'python3 -m pip install -e . "ruff>=0.4"': 'L2',
    'uv pip install pytest': 'L2',
    'pip install pytest flask': 'L3',
    'pip install web': 'L3',
    'pip install ours': 'L3',
    'pip install "pytest$MORE"': 'L3',
    'pip install "pytest @ https://example.com/p.zip"': 'L3',
    'pip install -i https://example.com pytest': 'L3',
    'pip install -f https://example.com pytest': 'L3',
    'npm install pytest': 'L3',
  };
  const policy = createPolicy([]);
  const tiers = Object.keys(expected).map((command) => [command, policy.classify(exampleAction(command), place).tier]);
  expect(Object.fromEntries(tiers)).toEqual(expected);
});
