// A reporter for Jest.
const { record } = require('./record.cjs');

module.exports = class {
  onTestResult(_, { testFilePath: file, testExecError, failureMessage, testResults }) {
    const report = process.deputyReport;
    if (testExecError) record(report, file, [file], 'failed', failureMessage || testExecError);
    for (const { ancestorTitles, title, status, failureMessages } of testResults) {
      const known = status === 'passed' || status === 'failed' ? status : 'skipped';
      record(report, file, [...ancestorTitles, title], known, failureMessages[0]);
    }
  }
};
