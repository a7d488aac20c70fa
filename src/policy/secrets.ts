import { ACCOUNT_PROGRAMS } from './rules/cloud.ts';
import { baseName, matchesGlob, words } from './value.ts';

/** Files and folders of a home folder that hold credentials. */
export const HOME_SECRETS = words(`
  .ssh .aws .azure .kube .gnupg .oci .gsutil .boto .s3cfg .netrc .pgpass .my.cnf .mylogin.cnf .npmrc .yarnrc.yml .pypirc
  .git-credentials .vault-token .terraformrc .terraform.d/credentials.tfrc.json .password-store .docker/config.json
  .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .gradle/gradle.properties .fly
  .composer/auth.json .pulumi/credentials.json .databrickscfg .snowsql .wrangler/config .cache/huggingface/token
  .config/gcloud .config/gh .config/hub .config/glab-cli .config/doctl .config/rclone .config/op .config/sops
  .config/stripe .config/hcloud .config/git/credentials .config/containers/auth.json .config/github-copilot
  .config/google-chrome .config/chromium .config/BraveSoftware .mozilla .local/share/keyrings .bitcoin .ethereum .electrum
  .cursor/mcp.json .codeium/windsurf/mcp_config.json .copilot/config.json .qwen/oauth_creds.json .pi/agent/auth.json
  .claude/.credentials.json .claude.json .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json
  .openclaw/credentials .openclaw/openclaw.json .openclaw/identity .bash_history .zsh_history .psql_history .mysql_history
  .local/share/fish/fish_history .python_history .node_repl_history .rediscli_history .config/configstore .config/age
  .config/helm .config/netlify .config/linode-cli .config/scw .config/1Password .mc .minikube .thunderbird .pki .keychain
  .bundle/config .nuget/NuGet .dbt/profiles.yml .msmtprc .mbsyncrc .fetchmailrc .muttrc .authinfo .passwd-s3fs .smbcredentials
  .pg_service.conf .subversion/auth .ivy2/.credentials .hex/hex.config .condarc .config/pip/pip.conf .pip/pip.conf .dockercfg
  .cloudflared .config/cloudflared .ngrok2 .config/ngrok .config/opencode/opencode.json .kimi/config.toml .aider.conf.yml
  .continue/config.yaml .continue/config.json .config/goose/secrets.yaml .config/io.datasette.llm/keys.json
  .wakatime.cfg .jira.d .dbeaver .local/share/DBeaverData .config/filezilla .filezilla .config/solana .foundry/keystores .monero
  .snowflake .tsh .sfdx .sf .config/argocd .talos .lnd .config/Bitwarden .config/keepassxc .android/adbkey .vnc .config/tea
  Library/Keychains Library/Cookies Library/Messages Library/Mail
`);

const SYSTEM_SECRET =
  /^(?:\/private)?\/(?:etc\/(?:g?shadow|sudoers|master\.passwd|krb5\.keytab|ssl\/private|ssh\/ssh_host_\w+_key$|kubernetes|wireguard|letsencrypt|rancher|mysql\/debian\.cnf|NetworkManager\/system-connections|wpa_supplicant|openvpn|ipsec\.secrets|security\/opasswd)|proc\/[^/]+\/(?:environ|mem)$|proc\/kcore|dev\/k?mem$|(?:var\/)?run\/secrets|Library\/Keychains)/;
const BROWSER_SECRET = /\/(?:Login Data|Cookies|logins\.json|key[34]\.db|cookies\.sqlite)$/;
const SECRET_FILE =
  /^(?:\.env(?:[.\-_].*|\*)?|\.envrc|[\w-]+\.env|[\w.-]*_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|id_(?:rsa|dsa|ecdsa|ed25519)[\w*-]*|.+\.(?:pem|key|p8|p12|pfx|jks|keystore|keychain(?:-db)?|keytab|kdbx?|ppk|ovpn|tfstate)|(?:terraform|secrets?|prod\w*)(?:\.auto)?\.tfvars|\.dev\.vars|\.pypirc|\.vault[-_]\w+|\.dockercfg|wallet\.dat|[._]netrc|\.pgpass|\.git-credentials|\.htpasswd|\.?(?:credentials|secrets?)\.(?:json|ya?ml|toml|txt|ini|csv)|credentials|\.secrets?|[\w.-]*(?:service[-_]?account|client_secret|adminsdk|[-_.](?:key|sa|credentials|creds|secrets?)(?=\.))[\w.-]*\.json|wp-config\.php|auth-profiles\.json|kubeconfig(?:[-.][\w.-]+)?|[\w-]+\.kubeconfig|(?:access|refresh|oauth)[-_]token\.(?:json|txt|pickle))$/i;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|md|py|go|rs|rb|java)$/i;
const NOT_SECRET_FILE =
  /example|sample|template|\.dist$|defaults?$|schema|\.test$|pub|cert|^ca[.-]|chain|^(?:process|meta)\.|^(?:cache|sort|primary|foreign)[-_]key/i;
const SECRET_FOLDER =
  /^\/token\.(?:json|txt|pickle)$|\/(?:\.(?:ssh|aws|kube|gnupg)(?:\/|$)|\.?secrets\/[^/.]+(?:\.(?:txt|json|ya?ml))?$|\.[^/]+\/(?:[^/]+\/)?(?:\w+[-_])?(?:token|api[-_]?key|auth|oauth|creds)s?(?:\.json)?$)/i;
const SETTINGS =
  /^(?:\.config\/|\.local\/(?:share|state)\/|\.cache\/|Library\/(?:Application Support|Preferences)\/|\.)([^/]{1,64})(?:\/(.*))?$/;
const LOGIN_FILE =
  /^(?:[^/]+\/)?\.?(?:auth|netrc|credentials?|tokens?|secrets?|api[-_]?keys?|access[-_]?tokens?)(?:[-_]\w+)?(?:\.(?:json|toml|ya?ml|ini|db|txt))?$/i;
const ACCOUNT_TOOLS = new Set(words(`${ACCOUNT_PROGRAMS} sentry huggingface`));
const BACKUP = /(?:[.-](?:bak|backup|old|orig|save|copy|tmp)|~)$/;
const TEST_FOLDER =
  /\/(?:tests?|spec|templates|examples?|samples?|testdata|__tests__|(?:__)?fixtures(?:__)?|node_modules)\//;

/** Whether a file's own name says that it holds a secret. `path` may end in a glob. */
export function isSecretFile(path: string): boolean {
  if (SOURCE_FILE.test(path)) return false;
  const name = baseName(path).toLowerCase().replace(BACKUP, '');
  const named =
    SECRET_FILE.test(name) || SECRET_FOLDER.test(path) || (name.startsWith('.') && matchesGlob(name, '.env'));
  return named && !NOT_SECRET_FILE.test(name) && !SOURCE_FILE.test(name) && !TEST_FOLDER.test(path);
}

/** `rest` is a path from a home folder. A tool that works on an account keeps its login with its settings. */
export function isLoginFile(rest: string): boolean {
  const [, folder = '', inner = ''] = SETTINGS.exec(rest) ?? [];
  return (
    LOGIN_FILE.test(inner) ||
    ACCOUNT_TOOLS.has(folder.toLowerCase().replace(/^com\.|[-.]?(?:cli)?(?:rc|cfg|\.\w+)?$/g, ''))
  );
}

export function isSystemSecret(path: string): boolean {
  return SYSTEM_SECRET.test(path) || BROWSER_SECRET.test(path);
}
