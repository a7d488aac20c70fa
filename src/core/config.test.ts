import { expect, test } from 'vitest';
import { configSchema } from './config.ts';
import { explainIssues } from './schema-issues.ts';

const schema = configSchema.pick({ webhooks: true });
const parse = (name) =>
  schema.safeParse({ webhooks: [{ url: 'https://example.com', events: [name] }] }, { reportInput: true });

test.each([
  ['job.endded', 'Did you mean "job.ended"?'],
  ['Job.Pull_Request ', 'Did you mean "job.pull-request"?'],
  ['approvals.requested', 'Did you mean "approval.requested"?'],
  ['everything', 'Use one of: action.judged, '],
])("a webhook's event %j is an error that names the right one", (name, advice) => {
  expect(explainIssues(parse(name).error, schema)).toContain(`"webhooks[0].events[0]" is "${name}". ${advice}`);
});
