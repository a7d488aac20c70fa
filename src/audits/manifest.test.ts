import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { scratchDir, writeFiles } from '../../e2e/rig/repository.ts';
import { DEFAULT_MANIFEST, readManifest } from './manifest.ts';
import { checkClaims } from './security.ts';
import { Tree } from './tree.ts';

/** For each default claim: lines that break it, and lines that only look as if they did. */
const LINES = {
  'SEC-SQLI-001': {
    bad: [
      'db.query("SELECT * FROM users WHERE id = " + id)',
      'cursor.execute(f"DELETE FROM users WHERE id = {uid}")',
      'cursor.execute("UPDATE users SET name = \'%s\'" % name)',
      'cursor.execute("select a from t where b = {}".format(b))',
      'await pool.query(`INSERT INTO logs VALUES (${text})`)',
      'q := fmt.Sprintf("SELECT a FROM t WHERE b = %s", b)',
      'mysqli_query($db, "SELECT a FROM t WHERE b = $id");',
    ],
    good: [
      'cursor.execute("SELECT a FROM t WHERE b = %s", (b,))',
      'await sql`SELECT a FROM t WHERE b = ${b}`',
      'db.query("SELECT a FROM t WHERE b = $1", [b])',
      'db.query("SELECT a FROM t " + "WHERE b = ?", [b])',
    ],
  },
  'SEC-SECRETS-001': {
    bad: ['DB_PASSWORD = "tr0ub4dor"', '{ "apiKey": "abcdef123456" }', 'url = "postgres://app:hunter22@db/app"'],
    good: [
      'password = os.environ["DB_PASSWORD"]',
      'token: "${TOKEN}"',
      'if (password === input) return',
      "secret = ''",
    ],
  },
  'SEC-SHELL-001': {
    bad: [
      'subprocess.run(line, shell=True)',
      'os.system("ping " + host)',
      'exec(`git clone ${url}`)',
      'os.system(line)',
    ],
    good: ['subprocess.run(["ls", path])', "execSync('git status')", 'pattern.exec(`${a}`)'],
  },
  'SEC-EVAL-001': {
    bad: ['return eval(input)', 'exec(source)', 'new Function("a", body)', '\0 eval(afterNul)'],
    good: ['model.eval()', 'ast.literal_eval(text)', 'pattern.exec(text)', 'retrieval(x)'],
  },
};

let folder;
beforeAll(() => {
  folder = scratchDir();
});

test.each(readManifest(DEFAULT_MANIFEST))('$id finds what it should, and no more', async (claim) => {
  const { bad, good } = LINES[claim.id];
  writeFiles(folder, { [claim.id]: [...bad, ...good].join('\r\n') });
  const access = { mayRead: () => true, redact: async (text) => text, signal: new AbortController().signal };
  const [{ citations }] = await checkClaims(new Tree(`${folder}/${claim.id}`, access), [claim], {
    scope: [],
    exclude: [],
  });
  expect(citations.map(({ line }) => [...bad, ...good][line - 1])).toEqual(bad);
});

test.each(['\r\n', '\r', ' \n'])('a manifest whose lines end in %j is the same manifest', (end) => {
  writeFiles(folder, { 'claims.yaml': readFileSync(DEFAULT_MANIFEST, 'utf8').replaceAll('\n', end) });
  expect(readManifest(`${folder}/claims.yaml`)).toEqual(readManifest(DEFAULT_MANIFEST));
});
