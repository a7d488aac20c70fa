import { words } from './value.ts';

/** Everything in one of these, at any depth. */
const FOLDERS = words(`
  .vscode .idea .run .zed .fleet .helix .devcontainer .claude .claude-plugin .codex .gemini .agents .cursor .windsurf
  .continue .roo .clinerules .kiro .opencode .openclaw .junie .amazonq .husky .githooks .git-hooks .lefthook
`);

const FILES = words(`
  agents.md agents.override.md claude.md claude.local.md gemini.md .mcp.json .cursorrules .windsurfrules .clinerules
  .aider.conf.yml opencode.json opencode.jsonc .worktreeinclude .devcontainer.json .nvim.lua .nvimrc .exrc .lazy.lua
  .dir-locals.el .gitattributes .gitmodules .gitconfig .lfsconfig .pre-commit-config.yaml .simple-git-hooks.json .envrc
  .ripgreprc .bashrc .bash_profile .zshrc .zprofile .profile
`);

const BY_PATTERN =
  /\.(?:code-workspace|sublime-project)$|(?:^|\/)\.?(?:lefthook(?:-local)?\.\w+|huskyrc[^/]*)$|^\.github\/(?:copilot-instructions\.md$|(?:instructions|prompts|agents|hooks)\/)/;

/** Whether an editor, an agent or git acts on this file of a repository by itself, once it is in someone's checkout. */
export function isObeyed(path: string): boolean {
  // The owner's disk may ignore case.
  const lower = path.toLowerCase();
  const names = lower.split('/');
  // A folder's name can also be that of a link to elsewhere in the repository.
  return names.some((name) => FOLDERS.includes(name)) || FILES.includes(names.at(-1) ?? '') || BY_PATTERN.test(lower);
}
