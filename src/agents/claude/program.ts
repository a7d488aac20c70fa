import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import type { Config } from '../../core/config.ts';
import { DeputyError } from '../../core/errors.ts';
import { expandHome } from '../../core/paths.ts';

export type ClaudeSettings = Config['agents']['claude'];

const SDK = '@anthropic-ai/claude-agent-sdk';

/** The configured program, or the one that came with the SDK. */
export function claudeProgram({ path }: ClaudeSettings): string {
  if (path) return expandHome(path, homedir());
  const require = createRequire(import.meta.resolve(SDK));
  const platform = `${SDK}-${process.platform}-${process.arch}`;
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  try {
    return require.resolve(
      `${platform}${process.platform === 'linux' && !header.glibcVersionRuntime ? '-musl' : ''}/claude`,
    );
  } catch {
    throw new DeputyError(
      'unavailable',
      'Claude Code did not come with this install. Install Deputy with its optional packages, or set "agents.claude.path".',
    );
  }
}
