// Writes the folder that `deputy init` links into OpenClaw. At each start OpenClaw copies a plugin's package with every
// dependency that it declares, Claude Code included. This one declares none, so only what the plugin imports is copied.
import { copyFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = join(process.argv[2], 'linked-plugin');
const { name, version, type, openclaw } = JSON.parse(readFileSync('package.json', 'utf8'));
const manifest = { name, version, type, openclaw: { ...openclaw, extensions: ['./index.js'] } };

mkdirSync(folder);
writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest, null, 2));
writeFileSync(join(folder, 'index.js'), "export { default } from '../openclaw/plugin.js';\n");
copyFileSync('openclaw.plugin.json', join(folder, 'openclaw.plugin.json'));
cpSync('skills', join(folder, 'skills'), { recursive: true });
