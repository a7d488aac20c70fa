import { writeFiles } from './repository.ts';

/** What Claude Code notes once a person has gone through its first start, with the tests' key. */
export const SET_UP = {
  hasCompletedOnboarding: true,
  customApiKeyResponses: { approved: ['sk-ant-dummy'], rejected: [] },
};

export function setUpClaude(home) {
  writeFiles(home, { '.claude.json': JSON.stringify(SET_UP) });
}
