import type { Call, Models } from '../shell/call.ts';
import { judgeArguments, judgeProjectTasks, judgeRelease } from './arguments.ts';
import { lists, Options } from './options.ts';

const NODE_CHECKERS = `tsc tsgo vue-tsc svelte-check vitest jest mocha ava tap uvu jasmine karma c8 playwright cypress wdio cucumber-js
  eslint prettier biome oxlint oxfmt stylelint standard xo dprint knip madge depcheck depcruise ts-prune type-coverage publint attw
  size-limit jscpd cspell markdownlint markdownlint-cli markdownlint-cli2 remark htmlhint commitlint typedoc jsdoc tsd pyright
  webpack webpack-cli rollup esbuild tsup tsdown swc babel terser postcss tailwindcss sass lessc svgo orval openapi-typescript
  graphql-codegen sort-package-json syncpack license-checker husky patch-package lefthook ultracite rolldown unbuild tsc-alias
  api-extractor stryker secretlint textlint testcafe nightwatch spectral solhint rescript lingui manypkg sherif kysely-codegen`;
const NODE_FRAMEWORKS = `vite vitepress next nuxt nuxi astro ng nest remix react-router svelte-kit gatsby docusaurus eleventy parcel rspack
  rsbuild react-scripts vue-cli-service ember storybook expo react-native tauri electron electron-builder hardhat truffle`;

/** Tools that projects declare as a rule, so that `npx` finds them installed even where we cannot look. */
export const USUAL_NODE_TOOLS = `${NODE_CHECKERS} ${NODE_FRAMEWORKS} typescript tsx ts-node vite-node nyc nx turbo lerna changeset gulp
  grunt lint-staged prisma drizzle-kit typeorm knex sequelize sequelize-cli rimraf concurrently cross-env nodemon wrangler cdk supabase
  bun mikro-orm npm-run-all run-p run-s wait-on wxt`;

const CHECKERS = `${NODE_CHECKERS} pytest py.test nosetests trial behave tox nox ruff mypy pyre ty black flake8 pylint isort autoflake autopep8
  yapf pyupgrade pyflakes pycodestyle pydocstyle bandit vulture coverage pre-commit cython sphinx-build sphinx-apidoc jupyter
  rspec rubocop standardrb brakeman srb phpunit pest phpstan psalm phpcs phpcbf php-cs-fixer pint rector
  gofmt gofumpt goimports golangci-lint staticcheck gotestsum ginkgo gopls mockgen mockery govulncheck rustc rustfmt rustdoc
  gcc g++ cc c++ clang clang++ clang-format clang-tidy cppcheck gfortran cmake ctest ccache sccache ar ld nm objdump readelf strip
  gcov lcov pkg-config javac javap kotlinc ktlint detekt scalac scalafmt swiftc swiftlint swiftformat ghc hlint ormolu ocamlformat
  shellcheck shfmt bats hadolint actionlint yamllint ansible-lint tflint kubeconform sqlfluff sqlc protoc buildifier stylua luacheck
  busted semgrep ast-grep codespell typos vale tokei cloc scc ctags doxygen pandoc pdflatex xelatex xmllint dot ffmpeg ffprobe
  convert magick watchman`;
const FRAMEWORKS = `${NODE_FRAMEWORKS} hugo jekyll mkdocs mdbook zola quarto forge rebar3 nimble nim crystal shards elm gleam pio platformio
  wasm-pack trunk scons xmake msbuild bd`;

export const TOOLCHAINS: Models = {
  // Their arguments name tests and files, whatever words are in them.
  [CHECKERS]: (call) => {
    judgeArguments(call);
    if (call.args.some((arg) => lists('--write --fix --in-place --install', arg)))
      call.touch(
        'write',
        ...call.args.filter(
          (arg, index) => /^[/~]/.test(arg) && !/config|rules|ignore|^-c$/.test(call.args[index - 1] ?? ''),
        ),
      );
  },
  // These work on the project, but for the verb with which they release it.
  [FRAMEWORKS]: (call) => {
    judgeArguments(call);
    judgeRelease(call, call.args[0] ?? '');
    if (call.args.includes('--broadcast')) call.raise('shell.destructive');
  },
  'make gmake just task rake invoke mage gulp grunt gradle gradlew mvn mvnw mix nx turbo bazel buck2 ninja meson xcodebuild swift zig lein ant dune latexmk':
    runTasks,
  sd: (call) => {
    const paths = new Options(call.args, '-f -n').operands.slice(2);
    call.touch('write', ...paths);
  },
  'apply_patch applypatch': (call) => {
    const patch = call.args[0] ?? call.stdin ?? '';
    call.raise('shell.run', call.name);
    for (const [, verb, path = ''] of patch.matchAll(/^[ \t]*\*\*\* (\w+) (?:File|to): (.*)/gm))
      call.touch(verb === 'Delete' ? 'remove' : 'write', path.trim());
  },
};

function runTasks(call: Call): void {
  const options = new Options(call.args, '-C -f -j -t -k --directory --file --tests --filter');
  judgeArguments(call);
  for (const file of options.values('-f --file')) {
    for (const [, recipe = ''] of call.contentOf(file)?.matchAll(/^\t@?(.*)/gm) ?? [])
      call.shell(recipe.replace(/\$\(\w+\)/g, 'make'));
  }
  if (options.operands.includes('install'))
    call.touch('write', ...options.operands.flatMap((operand) => /^prefix=(.+)/i.exec(operand)?.[1] ?? []));
  const tasks = options.operands.map((task) => task.replace('.', ':'));
  // What follows a generator names the file that it writes.
  const generates = /\bgen\b/.test(tasks[0] ?? '') && call.name === 'mix';
  if (!generates && !options.has('-n --dry-run --list')) judgeProjectTasks(call, tasks);
}
