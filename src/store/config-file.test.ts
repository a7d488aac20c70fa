import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDir } from '../../e2e/rig/repository.ts';
import { readConfig } from './config-file.ts';

const REQUIRED = {
  channels: ['cli'],
  peers: ['telegram:111', '222'],
  projectRoots: ['~/代码'],
  envAllowlist: ['PATH'],
};
const CLEAN = JSON.stringify({ ...REQUIRED, budget: { perJobUsd: 2.5 } }, null, 2);

function read(text) {
  const file = join(scratchDir(), 'config.json');
  writeFileSync(file, text);
  return readConfig(file);
}

test.each([
  ['a byte-order mark', `\uFEFF${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['blank lines and trailing spaces', `\n${CLEAN.replaceAll('\n', ' \t\n\n')}\n\n`],
  ['comments', `// mine\n${CLEAN.replace('"peers"', '/* who */ "peers"')} // end`],
  ['trailing commas', CLEAN.replace(/(["\d}])\n/g, '$1,\n')],
  ['spaces inside quotes', CLEAN.replace('"cli"', '" cli "')],
  ['an id without quotes', CLEAN.replace('"222"', '222')],
])('%s changes nothing', (_, text) => {
  expect(read(text)).toEqual(read(CLEAN));
  expect(read(text)).toMatchObject({ projectRoots: [join(homedir(), '代码')], budget: { perJobUsd: 2.5 } });
});

test.each([
  [{ projectroots: [] }, 'Did you mean "projectRoots"?'],
  [{ ENV_ALLOWLIST: [] }, 'Did you mean "envAllowlist"?'],
  [{ gate: { hots: 'audit' } }, '"gate.hots" is not a known key. Did you mean "host"?'],
  [{ maxConcurrent: 2 }, 'Did you mean "jobs": { "maxConcurrent": … }?'],
  [{ 'budget.perJobUsd': 2 }, 'Did you mean "budget": { "perJobUsd": … }?'],
  [{ projects: { shop: { chek: 'make' } } }, 'Did you mean "check"?'],
  [{ gate: { council: { seats: [{ agent: 'codex', wieght: 1 }] } } }, 'Did you mean "weight"?'],
  [{ budget: { zebra: 1 } }, 'The keys here are: perJobUsd, perDayUsd'],
  [{ agents: { acp: { 'My Agent': { command: 'x' } } } }, 'up to 24 of a-z'],
  [{ gate: { host: 'Enforce' } }, 'Use one of: enforce, audit, disabled.'],
  [{ peers: [8e17] }, '"peers[0]" is too long for a number. Put it in quotes.'],
  [{ budget: { perJobUsd: '$5' } }, '"budget.perJobUsd" is "$5": expected number'],
  [{ projects: { shop: { check: 'npm\u00A0test' } } }, '"projects.shop.check": it has a no-break space'],
  [{ budget: { perJobUsd: null } }, 'is null. Give it a value, or leave it out.'],
  [{ projectRoots: ['code'] }, 'Give an absolute path, or one from ~.'],
])('%j names its fix', (changes, fix) => {
  expect(() => read(JSON.stringify({ ...REQUIRED, ...changes }))).toThrow(fix);
});

test.each([
  ['a key given twice', CLEAN.replace(/\n}$/, ',\n"budget": {}}'), /line 18: "budget" is given twice/],
  ['curly quotes', CLEAN.replace('"cli"', '“cli”'), /line 3: .*straight double quotes/],
  ['a Markdown fence', `\`\`\`json\n${CLEAN}\n\`\`\``, /line 1: invalid symbol "```json"/],
  ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), /UTF-8/],
])('%s is refused with its cause', (_, text, cause) => {
  expect(() => read(text)).toThrow(cause);
});
