import { expect, test } from 'vitest';
import { changeIn } from './change.ts';
import { readQuery } from './query.ts';

const read = (query, variables) => readQuery({ query, variables }, (what) => new Error(`Refused ${what}`));
const inShop = (fields) => `{ repository(owner: "acme", name: "shop") { ${fields} } }`;

test('a query names each repository that it reads, however it is spelled', () => {
  const query = `query ($o: String! = "acme", $n: String!) { ...Both search(type: ISSUE, query: "repo:a/b is:open") { issueCount } }
    fragment Both on Query { a: repository(owner: $o, name: $n) { id } b: repository(owner: """x""", name: "\\u0079") { id } }`;
  expect([...read(query, { n: 'shop' }).repositories]).toEqual(['acme/shop', 'x/y', 'a/b']);
});

test('a linked issue shows its address in place of its title', () => {
  expect(read(inShop('issue(number: 1) { title parent { title } }')).request.query).toMatch(
    /title\s+parent \{\s+title: url/,
  );
});

test.each([
  'mutation { addStar(input: {}) { clientMutationId } }',
  `query A ${inShop('id')} query B { viewer { email } }`,
  '{ viewer { repositories(first: 9) { nodes { name } } } }',
  '{ nodes(ids: ["x"]) { id } }',
  inShop('tempCloneToken'),
  inShop('owner { repository(name: "payroll") { name } }'),
  inShop('parent { object(expression: "HEAD:a") { oid } }'),
  inShop('forks(first: 9) { nodes { name } }'),
  inShop(
    'issue(number: 1) { timelineItems(first: 9) { nodes { ... on CrossReferencedEvent { source { ... on Issue { body } } } } } }',
  ),
  `${inShop('...Own parent { ...Own }')} fragment Own on Repository { issues(first: 9) { totalCount } }`,
])('%s is refused', (query) => {
  expect(() => read(query)).toThrow(/^Refused/);
});

test.each(['is:open', 'repo:a/b OR pay', 'repo:a/b org:acme', '"repo:a/b" pay', 'NOT repo:a/b', '-repo:a/b'])(
  'the search %s keeps to no repository',
  (words) => {
    const { repositories } = read('query ($q: String!) { search(type: ISSUE, query: $q) { issueCount } }', {
      q: words,
    });
    expect([...repositories]).toEqual([`a search for ${words}`]);
  },
);

test.each([
  ['pr create --recover /etc/passwd', /cannot be noted with "recover"/],
  ['pr comment https://github.com/acme/payroll/pull/1 -b Hi', /Only changes/],
  ['issue create -R acme/payroll -t Hi', /Only changes/],
  ['release create v1 /etc/passwd', /no files/],
  ['api -X PUT repos/acme/shop/collaborators/eve', /Only changes/],
])('gh %s is not noted', (command, cause) => {
  expect(() => changeIn(command.split(' '), { host: 'github.com', owner: 'acme', name: 'shop' })).toThrow(cause);
});
