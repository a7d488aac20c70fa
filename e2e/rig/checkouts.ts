// The shapes that real checkouts have. Each is a shell script that starts in `shop`, a repository with one commit,
// and ends in the project's folder.
export interface Shape {
  make: string;
  /** Edits that the shape makes interesting, beyond those that every shape gets. */
  edit?: string;
  /** The same, for a second round. */
  later?: string;
  decrypt?: true;
}

export const FIRST_COMMIT = `
  git init -q shop && cd shop && mkdir src docs
  printf 'one\\ntwo\\n' | tee a.txt b.txt src/c.txt docs/d.txt > /dev/null
  git add -A && git commit -qm Start`;

const commit = 'git add -A; git commit -qm Shape';
const server = 'git config uploadpack.allowFilter true; echo 3 >> docs/d.txt; git commit -qam Second; cd ..';
const submodule = `git clone -q . ../lib; git submodule -q add ../lib lib; git config -f .gitmodules submodule.lib.url x`;
const lfs = `git lfs install > /dev/null; git lfs track '*.bin' > /dev/null; echo small > old.bin`;
const rot13 = 'tr a-z n-za-m';

export const SHAPES: Record<string, Shape> = {
  'a plain checkout': {
    make: '',
    edit: 'chmod +x a.txt; rm docs/d.txt; rmdir docs; echo file > docs; : > empty',
    later: 'rm docs; mkdir docs; echo x > docs/x; rm -r src; ln -s docs src',
  },
  'a linked worktree': { make: 'git worktree add -q -b side ../linked; cd ../linked' },
  'a worktree of a bare repository, with its own settings': {
    make: `git clone -q --bare . ../bare.git; cd ../bare.git; git worktree add -q ../linked main; cd ../linked
      git config extensions.worktreeConfig true; git config --worktree core.bare false
      git config --worktree core.autocrlf input`,
    edit: `printf 'x\\r\\n' > dos.txt`,
  },
  'a separate git folder': { make: 'git init -q --separate-git-dir ../store' },
  'a sparse checkout with a sparse index': { make: 'git sparse-checkout set --sparse-index src' },
  'a shallow clone': { make: `${server}; git clone -q --depth 1 "file://$PWD/shop" copy; cd copy` },
  'a blobless clone': { make: `${server}; git clone -q --filter=blob:none "file://$PWD/shop" copy; cd copy` },
  'a treeless, sparse clone': {
    make: `${server}; git clone -q --filter=tree:0 --sparse "file://$PWD/shop" copy; cd copy; git sparse-checkout set src`,
  },
  'a clone that borrows its objects': { make: 'git clone -q --shared . ../copy; cd ../copy' },
  'a superproject': { make: `${submodule}; ${commit}` },
  'a superproject that drops its submodule': {
    make: `${submodule}; ${commit}; echo /lib > .git/info/exclude`,
    later: 'git rm -qf lib; rm -rf lib',
  },
  'a submodule': { make: `${submodule}; ${commit}; cd lib` },
  'one package of a larger repository': {
    make: 'mkdir -p web/src; cp a.txt b.txt web; cp a.txt web/src/c.txt; git add -A; git commit -qm Web; cd web',
    edit: 'cat ../docs/d.txt > imported.txt',
  },
  'SHA-256': { make: `rm -rf .git; git init -q --object-format=sha256; ${commit}` },
  'a detached HEAD': { make: 'git checkout -q --detach' },
  'a branch with an odd name, and a tag of that name': { make: `git checkout -qb '功能/a#b'; git tag '功能/a#b'` },
  autocrlf: {
    make: 'git config core.autocrlf true; git config core.safecrlf warn; rm a.txt; git checkout -q a.txt',
    edit: `printf 'x\\r\\ny\\r\\n' > dos.txt; wc -c < a.txt > size`,
  },
  'line ends by attribute': {
    make: `printf '* text=auto\\n*.bat eol=crlf\\n' > .gitattributes; printf 'x\\r\\n' > run.bat; ${commit}`,
    edit: `printf 'y\\r\\n' | tee -a run.bat > dos.txt`,
  },
  ident: {
    make: `echo '*.c ident' > .gitattributes; echo '$Id$' > x.c; ${commit}; rm x.c; git checkout -q x.c`,
    edit: 'cp x.c seen.txt; echo more >> x.c',
  },
  'working-tree-encoding': {
    make: `echo '*.ps1 working-tree-encoding=UTF-16LE' > .gitattributes; printf 'a\\0\\n\\0' > x.ps1; ${commit}`,
    edit: `printf 'b\\0\\n\\0' >> x.ps1`,
  },
  'attributes outside the repository': {
    make: `mkdir -p ~/.config/git; echo '*.one text' > ~/.config/git/attributes; echo '*.two text' > .git/info/attributes`,
    edit: `printf 'x\\r\\n' | tee x.one x.two > x.three`,
  },
  'a filter that goes both ways': {
    make: `git config filter.rot.clean '${rot13}'; git config filter.rot.smudge '${rot13}'
      git config filter.rot.required true; echo '*.rot filter=rot' > .gitattributes; echo hello > x.rot; ${commit}`,
    edit: 'echo world >> x.rot; cp x.rot seen.txt',
    later: 'echo again > y.rot',
  },
  'a filter whose script only the owner has': {
    make: `printf '#!/bin/sh\\nsed /^output/d\\n' > .git/strip; chmod +x .git/strip; git config filter.strip.clean .git/strip
      echo '*.nb filter=strip' > .gitattributes; ${commit}`,
    edit: `printf 'code\\noutput\\n' > x.nb`,
    later: `printf 'more\\noutput\\n' >> x.nb`,
  },
  LFS: {
    make: `${lfs}; echo gone > gone.bin; ${commit}`,
    edit: 'cp old.bin seen.txt; seq 3000 > old.bin; seq 9 > new.bin; rm gone.bin',
    later: `seq 4000 > new.bin; git lfs track '*.psd' > /dev/null; seq 7 > 'a b.psd'`,
  },
  'LFS in a linked worktree with an odd path, and a store elsewhere': {
    make: `git config lfs.storage "$PWD/../store"; ${lfs}; ${commit}
      git worktree add -q -b side "../it's 100%f"; cd "../it's 100%f"`,
    edit: 'seq 3000 >> old.bin',
  },
  'LFS whose files were never downloaded': {
    make: `${lfs}; ${commit}; rm -r .git/lfs/objects old.bin; git lfs install --skip-smudge; git checkout -q old.bin`,
    edit: 'mv old.bin moved.bin',
  },
  'git-crypt with a named key, on a folder': {
    make: `git crypt init -k ops 2> /dev/null; mkdir ops; echo old > ops/old
      printf '* filter=git-crypt-ops\\n.gitattributes !filter\\n' > ops/.gitattributes; ${commit}`,
    edit: `seq 3000 > ops/new; : > ops/empty; printf 'x\\r\\n' > 'ops/a b'`,
  },
  'files that the owner has git skip': {
    make: 'git update-index --skip-worktree docs/d.txt; echo local >> docs/d.txt; git config core.ignoreCase true',
  },
  'git-crypt': {
    make: `git crypt init 2> /dev/null; echo '*.key filter=git-crypt' > .gitattributes; echo old | tee x.key > y.key; ${commit}`,
    edit: 'echo new > new.key; mv x.key moved.key',
    later: 'echo replaced > y.key',
  },
  'git-crypt, decrypted for the agent': {
    make: `git crypt init 2> /dev/null; echo '*.key filter=git-crypt' > .gitattributes; echo old | tee x.key > y.key; ${commit}`,
    edit: 'echo more >> x.key; cp y.key seen.txt',
    later: 'echo more >> y.key',
    decrypt: true,
  },
  'ignores outside the repository': {
    make: `git config --global core.excludesFile '~/ignore'; printf '\\357\\273\\277*.mine\\r\\n' > ~/ignore
      echo '*.here' > .git/info/exclude; echo '!wanted.here' > .gitignore; ${commit}`,
    edit: 'echo x | tee x.mine x.here > wanted.here',
    later: 'echo y | tee y.mine > y.here',
  },
  'files that are tracked though ignored': {
    make: `echo '*.gen' > .gitignore; echo x | tee x.gen > y.gen; git add -f x.gen y.gen; ${commit}`,
    edit: 'echo more >> x.gen',
    later: 'git rm -q --cached y.gen; echo z > z.gen; git add -f z.gen',
  },
  'fixtures with a node_modules': {
    make: `mkdir -p cases/node_modules/a; echo x > cases/node_modules/a/x.js; echo /node_modules > .gitignore; ${commit}`,
    later: `mkdir -p {.,cases,test/fixtures/app}/node_modules/b; echo y | tee {.,cases,test/fixtures/app}/node_modules/b/y.js`,
  },
  'fileMode off': {
    make: 'git config core.fileMode false; chmod -R +x src',
    edit: 'chmod +x a.txt',
    later: 'echo x > run; chmod +x run; git update-index --chmod=+x docs/d.txt',
  },
  'symbolic links': {
    make: `ln -s a.txt link; ln -s nowhere dangling; ln -s src folder; ${commit}`,
    edit: 'ln -sfn docs folder; rm link; echo file > link',
    later: 'rm dangling folder; mkdir folder; echo x > folder/d.txt; ln -s ../.. up',
  },
  'symlinks off': {
    make: `ln -s a.txt link; ${commit}; git config core.symlinks false; rm link; git checkout -q link`,
    later: 'printf src > link',
  },
  'odd file names': {
    make: `echo x | tee -- -rf ':(top)x' '*' 'a b ' $'tab\\tnew\\nline' $'caf\\351' $'na\\357ve' '中文' $'e\\314\\201'; ${commit}`,
    edit: `echo y | tee -a -- '*' $'caf\\351' 'back\\slash' '"q"'; mv a.txt A.txt; cp A.txt a.txt`,
    later: `rm ./-rf $'na\\357ve'; echo z | tee -a $'tab\\tnew\\nline' $'\\377\\376' '#x' '!x'`,
  },
  'an identity by includeIf': {
    make: `printf '[user]\\nname = Ünï Work\\nemail = work@example.com\\n' > ~/work
      git config --global includeIf.gitdir:shop/.path '~/work'`,
  },
  'strong opinions in the global settings': {
    make: `for setting in color.ui=always diff.noprefix=true diff.renames=copies merge.ff=false merge.autoStash=true \\
        log.showSignature=true format.pretty=oneline status.showUntrackedFiles=no core.abbrev=20 core.splitIndex=true \\
        feature.manyFiles=true submodule.recurse=true fetch.prune=true fetch.pruneTags=true protocol.version=0 \\
        clone.defaultRemoteName=up transfer.fsckObjects=true safe.bareRepository=explicit user.useConfigOnly=true; do
        git config --global "\${setting%=*}" "\${setting#*=}"; done; git tag v1`,
  },
  'a replaced commit': { make: 'echo 3 >> docs/d.txt; git commit -qam Second; git replace --graft HEAD' },
};
