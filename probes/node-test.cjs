// A reporter for node:test. It records each test, and prints what Node would have printed.
const { Readable } = require('node:stream');
const { spec, tap } = require('node:test/reporters');
const { record } = require('./record.cjs');

const report = process.env.DEPUTY_REPORTS && `${process.env.DEPUTY_REPORTS}/${process.pid}.jsonl`;
const hasOwnReporter = `${process.execArgv} ${process.env.NODE_OPTIONS}`
  .replace(process.env.DEPUTY_NODE_OPTIONS, '')
  .includes('--test-reporter');

async function* recorded(events) {
  const open = [];
  let entry;
  let stderr = '';
  for await (const event of events) {
    const { type, data } = event;
    if (type === 'test:stderr') stderr = (stderr + data.message).slice(0, 2000);
    if (type === 'test:start') open.splice(data.nesting, open.length, data.name);
    if (type === 'test:start' && data.nesting === 0) entry = data.file;
    if (type === 'test:pass' || type === 'test:fail') {
      const { error = {}, type: kind } = data.details;
      const isSkipped = data.skip !== undefined || data.todo !== undefined;
      const status = isSkipped ? 'skipped' : type === 'test:pass' ? 'passed' : 'failed';
      const isOwnFailure = status === 'failed' && error.failureType !== 'subtestsFailed';
      // A file that crashed says why only on its standard error.
      const cause = 'exitCode' in error ? stderr || error : error.cause || error;
      if (kind !== 'suite' || isOwnFailure)
        record(report, entry, [...open.slice(0, data.nesting), data.name], status, cause);
      stderr = '';
    }
    yield event;
  }
}

module.exports = async function* (events) {
  if (hasOwnReporter) for await (const _ of recorded(events));
  else yield* Readable.from(recorded(events)).compose(parseInt(process.versions.node, 10) < 23 ? tap : new spec());
};
