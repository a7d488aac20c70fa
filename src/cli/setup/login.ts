import { execa } from 'execa';
import { claudeProgram } from '../../agents/claude/program.ts';
import type { DeputyPaths } from '../../core/paths.ts';
import { readConfigOrDefaults } from '../../store/config-file.ts';

/** The bundled program is on nobody's PATH. Its login is shared with any Claude Code that the user installs. */
export async function login(paths: DeputyPaths): Promise<void> {
  const program = claudeProgram(readConfigOrDefaults(paths.config).agents.claude);
  process.exitCode = (await execa(program, ['auth', 'login'], { stdio: 'inherit', reject: false })).exitCode ?? 1;
}
