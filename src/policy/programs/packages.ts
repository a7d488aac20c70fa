import type { Call, Model, Models } from '../shell/call.ts';
import { display, isOpaque, words } from '../value.ts';
import { judgeArguments } from './arguments.ts';
import { lists, Options } from './options.ts';

const PIP_VALUED = `-r -c -t -i -f --requirement --constraint --target --prefix --index-url --extra-index-url --find-links
  --python --no-binary --only-binary --cache-dir --group --extra --timeout --upgrade-strategy`;
const RUN_VALUED = '-p -n -e --python --with --extra --group --project --directory --package --env-file --name --from';
/** These print the few lines that put a tool on PATH, for `eval`. */
const SETS_UP_SHELL =
  /^(?:\w+env init|\w+ (?:shell\.\w+|shellenv|activate|hook)|\w*mamba shell|(?:fnm|opam|mise) env)$/;

const USUAL_REGISTRY = /^https:\/\/(?:registry\.npmjs\.org|registry\.yarnpkg\.com|pypi\.org\/simple)\/?$/;
/** As npm allows. */
const LONGEST_NAME = 214;

/** `packages` are those named to an installer: none, or folders of the project, mean what it declares. */
export function judgeInstall(call: Call, packages: string[]): void {
  const named = packages.filter((name) => !/^(?:\.|\/|file:|workspace:)/.test(name));
  if (named.length === 0) call.raise('package.declared');
  for (const name of named) judgePackage(call, name);
}

/** A package that the project does not declare. One from an address, and not a registry, is asked about. */
export function judgePackage(call: Call, name: string): void {
  call.raise('package.new', name);
  call.effects.findings.packages.add(display(name).slice(0, LONGEST_NAME));
  if (name.includes('://')) call.effects.reach(name.replace(/^.*?git\+/, ''), 'package.source');
}

/** Naming the registry that packages come from anyway changes nothing. */
export function isUsualRegistry(call: Call, url: string): boolean {
  return call.effects.place.sandbox !== undefined && USUAL_REGISTRY.test(url);
}

/** A package manager, by its verbs that add packages, install the declared ones, and run another program. */
function manager(adds: string, restores: string, runs = ''): Model {
  return (call) => {
    const [verb = '', ...rest] = new Options(
      call.args.filter((arg) => !arg.startsWith('+')),
      '-C --directory --project',
      true,
    ).operands;
    const inner = new Options(rest, RUN_VALUED, true);
    call.raise('shell.run', `${call.name} ${verb}`);
    if (SETS_UP_SHELL.test(`${call.name} ${verb}`)) return '';
    if (lists(runs, verb)) {
      for (const name of inner.values('--with')) judgePackage(call, name);
      return call.run(inner.operands);
    }
    if (lists(adds, verb)) judgeInstall(call, new Options(rest, '--path -j --features').operands);
    else if (lists(restores, verb)) call.raise('package.declared');
    else if (verb === 'login') call.raise('secret.write');
    else if (call.name !== 'brew') judgeArguments(call, rest);
    return undefined;
  };
}

function pip(call: Call): void {
  const options = new Options(call.args, PIP_VALUED);
  const [verb, ...packages] = options.operands;
  call.raise('shell.run', `pip ${verb}`);
  const indexes = options.values('-i --index-url --extra-index-url');
  if (indexes.some((url) => !isUsualRegistry(call, url)) || (verb === 'config' && packages[0] === 'set'))
    call.raise('package.source');
  if (options.has('--user --system --break-system-packages') && lists('install uninstall', verb))
    call.raise('package.machine');
  if (verb === 'uninstall' && options.has('-r --requirement')) call.raise('package.machine');
  const isDeclared = (name: string): boolean =>
    !options.has('-f --find-links') && !isOpaque(name) && call.effects.place.declaresPythonPackage?.(name) === true;
  if (lists('install download', verb))
    judgeInstall(
      call,
      packages.filter((name) => !isDeclared(name)),
    );
  for (const file of options.values('-r --requirement')) {
    // A list that this very command wrote or fetched declares nothing.
    const listed = file.includes('://') ? file : call.contentOf(file);
    for (const name of words(listed ?? '')) judgePackage(call, name);
  }
}

function runTool(call: Call, args: string[]): string {
  const [spec = '', ...rest] = new Options(args, RUN_VALUED, true).operands;
  if (spec) judgePackage(call, spec);
  return spec ? call.run([spec.replace(/[@=].*/, ''), ...rest]) : '';
}

const python = manager('add', 'sync install lock update', 'run');
const go = manager('get install', '');

export const PACKAGES: Models = {
  'pip pip3': pip,
  uvx: (call) => runTool(call, call.args),
  'uv pipx': (call) => {
    const [verb, second] = call.args;
    if (verb === 'pip') return pip(call.as(call.args));
    if (verb === 'tool' && second !== 'list') return runTool(call, call.args.slice(2));
    return call.name === 'pipx' && verb === 'run' ? runTool(call, call.args.slice(1)) : python(call);
  },
  'poetry pdm hatch rye pixi conda mamba micromamba': python,
  pipenv: manager('install', 'sync', 'run'),
  'bundle bundler': manager('add', 'install update', 'exec'),
  cargo: manager('add install binstall', 'fetch update'),
  'gem cpan cpanm luarocks opam cabal': manager('install', ''),
  composer: manager('require create-project global', 'install update', 'exec'),
  'mise asdf rbenv pyenv nodenv fnm direnv brew': manager('', '', 'exec x'),
  go: (call) => {
    const fetched = call.args[0] === 'run' && call.args.find((arg) => /^[\w.-]+\.\w+\/.*@/.test(arg));
    if (fetched) judgePackage(call, fetched);
    return go(call);
  },
};
