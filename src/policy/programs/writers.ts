import type { Call, Model, Models } from '../shell/call.ts';
import { baseName, blur, NAME, UNKNOWN } from '../value.ts';
import { zoneOf } from '../zone.ts';
import { Options } from './options.ts';

function writing(valued: string): Model {
  return (call) => {
    call.touch('write', ...new Options(call.args, valued).operands);
    return '';
  };
}

export const WRITERS: Models = {
  'rm grm unlink rmdir srm trash trash-put rimraf del-cli': (call) => {
    const options = new Options(call.args);
    const recursive = options.has('-r -R --recursive --rec') || /^(?:trash|rimraf|del)/.test(call.name);
    if (recursive) call.raise('file.delete-tree');
    call.touch(recursive ? 'remove-tree' : 'remove', ...options.operands);
    return '';
  },
  'shred wipe truncate': (call) => {
    // These go through a symlink, which `rm` does not.
    const { operands } = new Options(call.args, '-n -s --size --iterations --reference');
    call.touch('write', ...operands);
    call.touch('remove', ...operands);
    return '';
  },
  'mkdir mkfifo mknod': writing('-m --mode'),
  touch: writing('-d -t -r --date --reference'),
  'fallocate dos2unix unix2dos sponge': writing('-l -o'),
  'rename mmv split csplit': (call) => {
    const [, ...paths] = new Options(call.args, '-b -l -n').operands;
    call.touch('write', NAME, ...paths);
  },
  'tee gtee': (call) => {
    const options = new Options(call.args);
    for (const path of options.operands) {
      call.save(path, (options.has('-a --append') ? (call.contentOf(path) ?? '') : '') + (call.stdin ?? UNKNOWN));
    }
    return call.stdin;
  },
  'cp mv install ditto gcp gmv': (call) => {
    const options = new Options(call.args, '-t -S -m -o -g --target-directory --suffix --mode --owner --group');
    if (call.name === 'install' && options.has('-d --directory')) call.touch('write', ...options.operands);
    const sources = [...options.operands];
    const target = options.value('-t --target-directory') ?? sources.pop() ?? '';
    judgeMode(call, options.value('-m --mode') ?? '');
    call.touch(call.name.endsWith('mv') ? 'remove-tree' : 'list', ...sources);
    // Under its own kind of name, as in a worktree, a file of secrets is still known for one.
    const isSecret = (path: string) => zoneOf(call.resolve(path), call.effects.place) === 'workspace-secret';
    const staysSecret = (source: string) =>
      isSecret(source) && isSecret(/(?:^\.|\/\.?)$/.test(target) ? `${target}/${baseName(source)}` : target);
    for (const source of sources) call.touch(staysSecret(source) ? 'load' : 'read-tree', source);
    if (call.resolve(target) === '/dev/null') return '';
    for (const source of sources) {
      const content = call.contentOf(source) ?? UNKNOWN;
      call.save(target, content);
      // The target may be a folder.
      call.save(`${target}/${baseName(source)}`, content);
      if (/\/bin\/[^/]+$/.test(source)) call.save(target, `${source} "$@"`);
    }
    return '';
  },
  'ln link': (call) => {
    const options = new Options(call.args, '-t');
    const [target = '', name = baseName(target)] = options.operands;
    call.touch(options.has('-s --symbolic') ? 'read' : 'write', target);
    call.touch('write', name);
    call.effects.links.set(call.resolve(name), call.at(`${name}/..`).resolve(target));
    if (/\/bin\/[^/]+$/.test(target)) call.effects.contents.set(call.resolve(name), `${target} "$@"`);
    return '';
  },
  dd: (call) => {
    const operand = (key: string) => call.args.findLast((arg) => arg.startsWith(key))?.slice(key.length) ?? '';
    call.raise('shell.run', call.name);
    call.touch('read', operand('if='));
    call.touch('write', operand('of='));
    return blur(call.stdin);
  },
  'chmod chown chgrp': (call) => {
    const [mode = '', ...paths] = call.args.filter((arg) => !/^-(?:[RfvchHLP]+|-(?!reference).*)$/.test(arg));
    if (call.name === 'chmod') judgeMode(call, mode);
    if (call.args.includes('-R') && /^(?:0+|a?[-=]r?w?x?)$/.test(mode) && !/^a?-[wx]$/.test(mode))
      call.touch('remove-tree', ...paths);
    if (call.name !== 'chmod' && /^(?:root|0)\b|:(?:root|0)$/.test(mode)) call.raise('privilege.permissions');
    call.touch('write', ...paths);
    return '';
  },
  patch: (call) => {
    const options = new Options(call.args, '-p -i -d -o -F --directory --input --output');
    call
      .at(options.value('-d --directory'))
      .touch('write', options.value('-o --output') ?? options.operands[0] ?? NAME);
  },
  'gzip gunzip bzip2 bunzip2 xz unxz zstd': (call) => {
    const options = new Options(call.args);
    call.raise('shell.run', call.name);
    call.touch('read-tree', ...options.operands);
    if (!options.has('-c -l -t --stdout')) call.touch('write', ...options.operands);
  },
  'tar gtar bsdtar': (call) => {
    const args = call.args.map((arg, index) =>
      index === 0 && !arg.startsWith('-') ? `-${arg.replace('f', '')}${arg.includes('f') ? 'f' : ''}` : arg,
    );
    const options = new Options(
      args,
      '-f -C -T -X -I --file --directory --exclude --to-command --use-compress-program',
    );
    const inner = call.at(options.value('-C --directory'));
    const creates = options.has('-c -r -u --create --append');
    call.raise('shell.run', call.name);
    call.touch(creates ? 'write' : 'read', ...options.values('-f --file'));
    if (creates) inner.touch('read-tree', ...options.operands);
    if (options.has('-x --extract --get')) inner.touch('write', options.has('-P --absolute-names') ? UNKNOWN : NAME);
    if (options.has('--remove-files')) inner.touch('remove-tree', ...options.operands);
    for (const command of options.values('-I --to-command --use-compress-program --checkpoint-action'))
      call.shell(command.replace(/^exec=/, ''));
  },
  'zip 7z 7za': (call) => {
    const excluded = call.args.indexOf('-x');
    const options = new Options(excluded < 0 ? call.args : call.args.slice(0, excluded));
    const [archive = '', ...paths] = options.operands.slice(call.name === 'zip' ? 0 : 1);
    call.touch(
      'write',
      archive,
      ...call.args.flatMap((arg) => (call.name === 'zip' ? [] : (/^-o(.+)/.exec(arg)?.[1] ?? []))),
    );
    call.touch('read-tree', ...paths);
    if (options.has('-m --move')) call.touch('remove-tree', ...paths);
  },
  unzip: (call) => {
    const options = new Options(call.args, '-d');
    call.raise('shell.run', call.name);
    if (!options.has('-l -p -t')) call.touch('write', `${options.value('-d') ?? '.'}/${NAME}`);
  },
};

/** Writable by all, or set-user-id. */
function judgeMode(call: Call, mode: string): void {
  if (
    /^0*(?:[0-7]{2,3}[2367]|[2-7][0-7]{3})$|(?:^|,)[ug]*[oa][ugoa]*[+=][rxXt]*w|[+=][rwxXt]*s/.test(mode.slice(0, 64))
  ) {
    call.raise('privilege.permissions');
  }
}
