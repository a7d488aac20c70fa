import type { Call, Models } from '../shell/call.ts';
import { UNKNOWN } from '../value.ts';
import { within } from '../zone.ts';
import { lists, Options } from './options.ts';

const GLOBAL_VALUED =
  '-H -c -f -p --host --context --file --project-name --project-directory --profile --env-file --config';
const RUN_VALUED = `-v -e -p -w -u -h -m -l --volume --mount --env --env-file --publish --workdir --user --name --network --net
  --entrypoint --platform --pid --ipc --userns --cap-add --device --security-opt --label --restart --memory --cpus --add-host`;
const GROUPS =
  'compose container image volume network system builder buildx context service stack node secret config swarm pod machine plugin manifest';
const LOOKS = 'ps ls list images logs inspect version info config top stats port history diff df events show help';

export const CONTAINERS: Models = {
  'docker podman nerdctl finch docker-compose podman-compose buildah crictl': (call) => {
    const global = new Options(call.args, GLOBAL_VALUED, true);
    const group = lists(GROUPS, global.operands[0]) ? global.operands[0] : undefined;
    const [verb = 'help', ...args] = group
      ? new Options(global.operands.slice(1), GLOBAL_VALUED, true).operands
      : global.operands;
    call.raise('shell.run', call.name);
    if (args[0] === '--help') return UNKNOWN;
    if (global.has('-H --host --context') || !lists(LOOKS, verb)) call.raise('container.use');
    const options = new Options(args);
    const removes = lists('rm remove prune reset', verb);
    if (
      (removes && lists('volume system stack service secret machine', group)) ||
      ((removes || verb === 'down') && options.has('-v --volumes'))
    ) {
      call.raise('container.delete');
    }
    if (verb === 'push' || options.has('--push')) call.raise('package.publish');
    if (verb === 'inspect' && args.some((arg) => arg.includes('.Env'))) call.raise('secret.search');
    if (verb === 'login') call.raise('secret.write');
    if (lists('run create exec', verb) && group !== 'volume') judgeRun(call, new Options(args, RUN_VALUED, true));
    return UNKNOWN;
  },
  'kubectl oc': (call) => {
    call.raise('shell.run', call.name);
    if (call.args.includes('--')) judgeInside(call, call.args.slice(call.args.indexOf('--') + 1));
  },
};

function judgeRun(call: Call, options: Options): void {
  const mounts = [
    ...options.values('-v --volume').map((volume) => volume.split(':')[0] ?? ''),
    ...options.values('--mount').map((mount) => /(?:source|src)=([^,]*)/.exec(mount)?.[1] ?? ''),
  ].filter((path) => /^[/~.]/.test(path));
  const { home } = call.effects.place;
  const holdsMachine = mounts.some(
    (path) => within(home, call.resolve(path)) || /\.sock$|^\/(?:etc|dev|proc|root)\b/.test(path),
  );
  if (
    holdsMachine ||
    options.has('--privileged --cap-add --device') ||
    options.values('--pid --ipc --userns').includes('host')
  ) {
    call.raise('container.escape');
  }
  call.touch('read', ...mounts);
  judgeInside(call, options.operands.slice(1));
}

/** A container's files are its own, but its database is as real as any. */
function judgeInside(call: Call, argv: string[]): void {
  if (/^(?:psql|mysql|mariadb|mongo|redis-cli|valkey-cli|dropdb)/.test(argv[0] ?? '')) call.run(argv);
}
