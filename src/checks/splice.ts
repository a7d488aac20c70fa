import { basename } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';

type Table = Record<string, unknown>;

const RUST_TESTS = /^#\[cfg\((?:all\()?test\b.*\]\n(?:#\[.*\n)*(?:pub )?mod \w+ \{\n[\s\S]*?^\}/gm;
const PACKAGE_SETTINGS = ['jest', 'ava', 'mocha', 'tap', 'c8', 'nyc', 'eslintConfig', 'xo', 'standard'];
const PYTHON_SETTINGS = ['pytest', 'coverage', 'mypy', 'pyright', 'ruff'];

/**
 * For a file that holds code and also tests, or their settings: the text `code` with those of the text `tests`.
 * Nothing where the two have the same.
 */
export function spliced(path: string, code: string, tests: string): string | undefined {
  try {
    if (path.endsWith('.rs')) return rust(code, tests);
    if (basename(path) === 'package.json') {
      const manifest = withKeys(parseJson(code), parseJson(tests), PACKAGE_SETTINGS);
      return manifest && `${JSON.stringify(manifest, null, 2)}\n`;
    }
    if (basename(path) !== 'pyproject.toml') return undefined;
    const project = parseToml(code);
    const tool = withKeys({ ...(project.tool as Table) }, { ...(parseToml(tests).tool as Table) }, PYTHON_SETTINGS);
    return tool && stringifyToml({ ...project, tool });
  } catch {
    // The checks themselves fail on a manifest that cannot be read.
    return undefined;
  }
}

export function withoutRustTests(text: string): string {
  return text.replace(RUST_TESTS, '').trim();
}

function rust(code: string, tests: string): string | undefined {
  const [own, other] = [code, tests].map((text) => text.match(RUST_TESTS)?.join('\n') ?? '');
  return own === other ? undefined : `${withoutRustTests(code)}\n\n${other}\n`;
}

function withKeys(into: Table, from: Table, keys: string[]): Table | undefined {
  if (keys.every((key) => JSON.stringify(into[key]) === JSON.stringify(from[key]))) return undefined;
  const entries = [
    ...Object.entries(into).filter(([key]) => !keys.includes(key)),
    ...Object.entries(from).filter(([key]) => keys.includes(key)),
  ];
  return Object.fromEntries(entries);
}
