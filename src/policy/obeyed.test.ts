import { expect, test } from 'vitest';
import { isObeyed } from './obeyed.ts';
import { words } from './value.ts';

test('the files that an editor, an agent or git acts on are told from the rest', () => {
  const obeyed = words(`
    .vscode/tasks.json web/.VSCode/settings.json .vscode .claude/skills/x/SKILL.md docs/CLAUDE.md AGENTS.md .mcp.json
    .husky/pre-commit lefthook.yml .gitattributes .gitmodules .envrc shop.code-workspace .github/copilot-instructions.md
  `);
  const plain = words(
    'README.md .gitignore .editorconfig src/vscode/a.ts src/profile.ts .github/CODEOWNERS hooks/use.ts',
  );
  expect([...obeyed, ...plain].filter(isObeyed)).toEqual(obeyed);
});
