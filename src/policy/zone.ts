import type { Place } from './place.ts';
import { HOME_SECRETS, isLoginFile, isSecretFile, isSystemSecret } from './secrets.ts';
import { matchesGlob, words } from './value.ts';

/** What a path is to the policy. */
export type Zone =
  | 'workspace'
  /** Temp, Deputy's package caches, and devices such as /dev/null. */
  | 'scratch'
  /** Files in the workspace that make git run something. */
  | 'hooks'
  /** Those that make an agent run something. A job takes them from its base commit. */
  | 'agent-settings'
  /** A file of the workspace that is named like a secret. */
  | 'workspace-secret'
  | 'secret'
  /** What the machine, a shell or an agent obeys from then on. */
  | 'startup'
  | 'device'
  | 'deputy'
  | 'other-job'
  | 'outside';

const HOME_STARTUP = foldersOf(
  words(`
  .bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .cshrc .tcshrc
  .xinitrc .xprofile .vimrc .tmux.conf .gitconfig .config/git .config/fish .config/systemd .config/autostart
  .config/environment.d .config/opencode .claude .codex .gemini .cursor .openclaw Library/LaunchAgents
`),
);
const SECRET_FOLDERS = foldersOf(HOME_SECRETS);
const SYSTEM_STARTUP =
  /^(?:\/private)?\/(?:etc|boot|bin|sbin|lib(?:64)?|usr\/(?:s?bin|lib)|proc|sys|System|Library\/Launch\w+|var\/(?:spool\/cron|at))(?:\/|$)/;
const HOOKS = /\/\.git\/(?:hooks(?:\/|$)|config$)/i;
const AGENT_SETTINGS =
  /\/(?:\.(?:claude|gemini)\/(?:settings[\w.]*\.json$|hooks(?:\/|$))|\.codex\/config\.toml$|\.mcp\.json$)/i;
const HARMLESS_DEVICE = /^\/dev\/(?:null|zero|u?random|std(?:in|out|err)|tty|fd\/[^/]+|shm\/.+)$/;
const ANY_HOME = /^(?:\/(?:home|Users)\/[^/]+|\/root)(?=\/|$)/;
const RUNNER_SOCKET = /^(?:\/private)?\/tmp\/deputy-(?:[^/]*\/runner\.sock$|(?:\d+-[\da-f]{16}|[^/]*\*)(?:\/|$))/;
/** A service's TMPDIR need not be the one that the user's shell, and so the agent, knows. */
const MACOS_TEMP = /^(?:\/private\/tmp|(?:\/private)?\/var\/folders\/\w+\/\w+\/T)\/\w/;
/** What tools keep for themselves in a home folder. A sandbox has a home of its own for it. */
const TOOL_STATE = /^\/\.(?:cache|npm|gstack[\w.-]*|gsd)(?:\/|$)/;
const GLOB = /[*?[]/;

/** Whether `path` is `folder` or lies in it. Both are normal and absolute, which makes this much cheaper than `isInside`. */
export function within(path: string, folder: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder === '/');
}

/** `path` is absolute and normal, and may hold globs. */
export function zoneOf(path: string, place: Place): Zone {
  const { workspace, home } = place;
  if (path.startsWith('/dev/') && HARMLESS_DEVICE.test(path)) return 'scratch';
  const inWorkspace = within(path, workspace);
  if (!inWorkspace || within(home, workspace) || within(place.deputyHome, workspace)) {
    const zone = protectedZone(path, place);
    if (zone) return zone;
  }
  if (inWorkspace) {
    if (HOOKS.test(path)) return 'hooks';
    if (AGENT_SETTINGS.test(path)) return 'agent-settings';
    return isSecretFile(path.slice(workspace.length)) ? 'workspace-secret' : 'workspace';
  }
  if (place.temp.some((temp) => within(path, temp) && !(within(path, home) && within(home, temp)))) return 'scratch';
  if (MACOS_TEMP.test(path)) return 'scratch';
  if (place.sandbox && within(path, home) && TOOL_STATE.test(path.slice(home.length))) return 'scratch';
  return isSecretFile(path) ? 'secret' : 'outside';
}

function protectedZone(path: string, place: Place): Zone | undefined {
  const { deputyHome, home } = place;
  const holds = (folder: string) => within(path, folder) && within(folder, deputyHome);
  if (within(path, deputyHome)) {
    if ([`${deputyHome}/cache`, ...(place.sandbox?.own ?? [])].some(holds)) return 'scratch';
    if (!path.startsWith(`${deputyHome}/work/`)) return 'deputy';
    const job = path.split('/', deputyHome.split('/').length + 2).join('/');
    // Beside the clone lie the base commit's skills and settings, which the job may only read.
    return within(place.workspace, job) && !within(path, `${job}/project`) ? 'scratch' : 'other-job';
  }
  if (mayBeWithin(path, deputyHome) || RUNNER_SOCKET.test(path)) return 'deputy';
  if (isSystemSecret(path)) return 'secret';
  const someHome = within(path, home) ? home : ANY_HOME.exec(path)?.[0];
  const rest = someHome === undefined ? '' : path.slice(someHome.length + 1);
  if (rest.startsWith('.') || rest.startsWith('L')) {
    if (mayBeWithin(rest, '.deputy') || mayBeWithin(rest, '.openclaw/extensions/deputy')) return 'deputy';
    if (mayBeWithinAny(rest, SECRET_FOLDERS) || isLoginFile(rest)) return 'secret';
    if (rest === '.docker' || /^\.(?:docker|claude|codex|openclaw)\/\*$/.test(rest)) return 'secret';
    if (mayBeWithinAny(rest, HOME_STARTUP)) return isSecretFile(path) ? 'secret' : 'startup';
  }
  if (path.startsWith('/dev/')) return 'device';
  if (SYSTEM_STARTUP.test(path)) return isSecretFile(path) ? 'secret' : 'startup';
  return undefined;
}

/** Paths from a home folder, by their first name in lower case. Each starts with a dot or with `Library`. */
function foldersOf(paths: string[]): Map<string, string[]> {
  return Map.groupBy(paths, firstName);
}

function firstName(path: string): string {
  return (path.split('/', 1)[0] ?? '').toLowerCase();
}

function mayBeWithinAny(path: string, folders: Map<string, string[]>): boolean {
  const first = firstName(path);
  const candidates = GLOB.test(first) ? [...folders.values()].flat() : folders.get(first);
  return candidates?.some((folder) => mayBeWithin(path, folder)) ?? false;
}

/** Like `within`, for a path that may hold globs, on a disk that may ignore case. */
function mayBeWithin(path: string, folder: string): boolean {
  if (path.charCodeAt(0) !== folder.charCodeAt(0)) return false;
  if (!GLOB.test(path)) return within(path.toLowerCase(), folder.toLowerCase());
  const patterns = path.replace(/\[[^\]/]{1,64}\]/g, '?').split('/');
  return folder.split('/').every((name, index) => {
    const pattern = patterns[index];
    return pattern !== undefined && name.startsWith('.') === pattern.startsWith('.') && matchesGlob(pattern, name);
  });
}
