#!/usr/bin/env node
// Nothing is imported before the version is known: on an older Node, `node:sqlite` fails with a bare stack trace.
const [major, minor] = process.versions.node.split('.').map(Number);

if (major < 24 || (major === 24 && minor < 16)) {
  console.error(
    `Deputy needs Node 24.16 or later, and this is Node ${process.versions.node} (${process.execPath}).\n` +
      'Install a newer one from https://nodejs.org, or with your version manager, and run this again.',
  );
  process.exit(1);
}

// No top-level await, which the oldest Nodes could not even parse.
void import('../dist/main.js');
