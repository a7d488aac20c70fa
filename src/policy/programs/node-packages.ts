import type { Call, Models } from '../shell/call.ts';
import { baseName } from '../value.ts';
import { judgeArguments, judgeProjectTasks } from './arguments.ts';
import { lists, Options } from './options.ts';
import { isUsualRegistry, judgeInstall, judgePackage } from './packages.ts';
import { USUAL_NODE_TOOLS } from './toolchains.ts';

const VALUED = `-C -F -p -c --prefix --dir --cwd --filter --workspace --registry --package --call --loglevel --reporter
  --omit --include --tag --cache --store-dir`;

export const NODE_PACKAGES: Models = {
  'npm pnpm yarn bun cnpm': (outer) => {
    const valued = outer.name === 'npm' ? `${VALUED} -w` : VALUED;
    const leading = new Options(outer.args, valued, true);
    const [verb = outer.name === 'yarn' && !leading.has('-v --version') ? 'install' : '', ...rest] = leading.operands;
    const options = new Options(outer.args, valued);
    const call = outer.at(options.value('-C --prefix --dir --cwd'));
    const { operands } = new Options(rest, valued);
    call.raise('shell.run', `${call.name} ${verb}`);
    if (call.name === 'bun' && (/\.\w+$/.test(verb) || leading.has('-e --eval')))
      return call.run(['tsx', ...call.args]);
    if (verb === 'workspace') return call.run([call.name, ...rest.slice(1)]);
    if (verb === 'exec' && call.name !== 'npm') return call.run(new Options(rest, valued, true).operands);
    if (lists('exec x dlx', verb)) return runPackage(call, rest, verb === 'dlx');
    if (verb === 'global' || (options.has('-g --global') && !lists('ls list root bin prefix config outdated', verb)))
      call.raise('package.machine');
    if (options.values('--registry').some((url) => !isUsualRegistry(call, url))) call.raise('package.source');
    if (lists('install i in add ci clean-install isntall update up upgrade', verb)) judgeInstall(call, operands);
    else if (verb === 'create' || (verb === 'init' && operands.length > 0))
      judgePackage(call, `create-${operands[0] ?? ''}`);
    else if (lists('login adduser logout', verb)) call.raise('secret.write');
    else if (verb === 'set' || (verb === 'config' && lists('set delete edit', operands[0])))
      call.raise('package.source');
    else if (lists('run run-script', verb)) runTask(call, new Options(rest, valued, true).operands);
    else if (call.name !== 'npm' && !lists('remove rm uninstall prune store cache pm publish why test', verb))
      runTask(call, [verb, ...rest]);
    return undefined;
  },
  'npx bunx pnpx': (call) => runPackage(call, call.args, false),
};

/** A script of package.json, or else an installed program of that name. */
function runTask(call: Call, [task = '', ...args]: string[]): void {
  if (
    call.name !== 'npm' &&
    call.knows(task) &&
    !/^(?:format|env|install|test|check|watch|dev|start|up|init)$/.test(task)
  ) {
    call.run([task, ...args]);
  } else {
    judgeProjectTasks(call, [task]);
    judgeArguments(call, args);
  }
}

function runPackage(call: Call, args: string[], fetches: boolean): string {
  const options = new Options(args, `${VALUED} -w`, true);
  const [spec, ...rest] = options.operands;
  const command = options.value('-c --call');
  call.raise('shell.run', call.name);
  for (const name of options.values('-p --package')) judgePackage(call, name);
  if (command !== undefined) return call.shell(command);
  if (spec === undefined) return '';
  const bare = spec.replace(/(?<=.)@.*/, '');
  const name = baseName(bare);
  const usual = lists(USUAL_NODE_TOOLS, bare) || bare === '@biomejs/biome';
  const installed =
    options.has('--no-install --no --offline') || usual || call.effects.place.hasLocalBin?.(name, call.cwd);
  if (fetches || bare !== spec || !installed) judgePackage(call, spec);
  const program = name === 'cli' ? bare.slice(1, bare.indexOf('/')) : name.replace(/-(?:cli|tools)$|^aws-(?=cdk)/, '');
  return call.run([call.knows(name) ? name : program, ...rest.filter((arg, index) => index > 0 || arg !== '--')]);
}
