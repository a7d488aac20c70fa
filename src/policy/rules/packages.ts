import { anyOf, type Rule } from './rule.ts';

const REGISTRY_CLIENTS =
  'npm pnpm yarn bun cargo gem poetry uv hatch flit pdm twine nuget dotnet pod mix dart flutter vsce ovsx';

export const PACKAGE_RULES = {
  'package.declared': {
    tier: 'L2',
    hostTier: 'L3',
    reason: 'It installs the project’s declared dependencies',
    match: ['npm install', 'pip install -r requirements.txt', 'pip install -e ".[test]"', 'uv sync'],
    noMatch: ['npm test'],
  },
  'package.new': {
    tier: 'L3',
    sandboxTier: 'L2',
    reason: 'It fetches a new package',
    grant: 'rule',
    match: [
      'pnpm add -D is-odd',
      'python -m pip install httpx',
      'go get example.com/m',
      'npx make-me-an-app@latest',
      'uvx tool',
    ],
    noMatch: ['pnpm install --frozen-lockfile', 'npx vitest run'],
  },
  'package.source': {
    tier: 'L3',
    reason: 'It changes where packages come from',
    match: [
      'npm config set registry https://example.com',
      'npm install git+https://example.com/a.git',
      'pip install -r r.txt --extra-index-url https://example.com',
    ],
    noMatch: ['npm config get registry'],
  },
  'package.machine': {
    tier: 'L3',
    reason: 'It changes the software installed on this machine',
    leavesSandbox: true,
    commands: {
      'apt apt-get aptitude dnf yum zypper apk brew port snap flatpak choco winget scoop pkg nix conda mamba micromamba pipx rustup asdf mise nvm pyenv':
        anyOf(
          '(?:re|un)?install add del rm remove autoremove purge erase (?:dist-|full-)?upgrade update create cleanup (?:un)?tap (?:un)?link',
        ),
      nix: /^(?:run|shell) \S*[#:]|^store (?:gc|delete)/,
      gem: /^(?:uninstall|cleanup|update)/,
      'pacman yay paru': /(?:^| )-(?:[RU]|S(?![si]))/,
      emerge: /^(?!-[ps] |--(?:info|search|pretend))/,
      'dpkg rpm nix-env': anyOf('-[irPeU][vh]* --install --remove --purge --erase --uninstall'),
      'nix-collect-garbage softwareupdate do-release-upgrade add-apt-repository update-alternatives': /^/,
    },
    match: ['brew install jq', 'npm uninstall -g typescript', 'apt-get purge nginx'],
    noMatch: ['brew list', 'dpkg -l'],
  },
  'package.publish': {
    tier: 'L4',
    reason: 'It publishes, withdraws or hands over a package',
    leavesSandbox: true,
    commands: {
      [`${REGISTRY_CLIENTS} lerna changeset deno jsr maturin conan cabal stack luarocks`]:
        /^(?!(?:run|exec|test|x) |publish .*-(?:c|o|-configuration) )(?!.*--dry-run)(?:\S+ ){0,3}?(?:(?:hex\.)?(?:un)?publish|upload|yank|deprecate|(?:owner|dist-tag|access|team|org) (?!ls|list|--list)\S+|(?:nuget|trunk) (?:push|delete))(?: |$)/,
      'gem nuget choco': /^(?:push|delete)/,
      'dput dupload debrelease': /^/,
      'mvn mvnw': /(?:^| )(?:deploy(?::\S+)?|release:\w+)(?: |$)/,
      'gradle gradlew sbt': /(?:^|[ :])(?:publish(?!\w*Local)\w*|uploadArchives)(?: |$)/,
      'semantic-release release-it np goreleaser': /^(?!.*(?:--dry-run|--snapshot|check|build))/,
    },
    match: ['pnpm -r publish', 'npm unpublish shop@1.0.0', 'gem push shop.gem', './gradlew publish'],
    noMatch: ['npm publish --dry-run', 'npm pack', './gradlew publishToMavenLocal'],
  },
} satisfies Record<string, Rule>;
