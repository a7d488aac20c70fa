export interface System {
  platform: NodeJS.Platform;
  /** `ID` and `ID_LIKE` of /etc/os-release. */
  families: string[];
  isRoot: boolean;
  inContainer: boolean;
  /** Where bubblewrap is, if both it and socat are installed. */
  bwrap: string | undefined;
  sysctl(name: string): string;
}

const INSTALLERS: Record<string, string> = {
  debian: 'apt-get install -y',
  fedora: 'dnf install -y',
  rhel: 'dnf install -y',
  arch: 'pacman -S --needed which',
  suse: 'zypper install -y',
  alpine: 'apk add bash',
};

const CONTAINER_FLAGS = ['seccomp', 'apparmor', 'systempaths'].map((name) => `--security-opt ${name}=unconfined`);

/** Why no sandbox starts on this system, and the command that mends it. `said` is how the start failed. */
export function remedyFor(said: string, system: System): string {
  const { platform, families, isRoot, inContainer, bwrap, sysctl } = system;
  const sudo = isRoot ? '' : 'sudo ';
  if (platform === 'darwin') return `Seatbelt does not start inside another sandbox. It said: ${said}`;
  if (!bwrap) {
    const installer = families.map((name) => INSTALLERS[name]).find(Boolean);
    const how = installer ? `: \`${sudo}${installer} bubblewrap socat\`` : " with this system's package manager";
    return `It needs bubblewrap and socat. Install them${how}.`;
  }
  if (inContainer) return `Start this container with \`${CONTAINER_FLAGS.join(' ')}\`. It said: ${said}`;
  if (sysctl('kernel.apparmor_restrict_unprivileged_userns') === '1') {
    const file = '/etc/apparmor.d/deputy-bwrap';
    const profile = `abi <abi/4.0>, profile deputy-bwrap "${bwrap}" flags=(unconfined) { userns, }`;
    const command = `echo '${profile}' | ${sudo}tee ${file} && ${sudo}apparmor_parser -r ${file}`;
    return `AppArmor keeps bubblewrap from making namespaces. Allow it: \`${command}\`. It said: ${said}`;
  }
  const settings = Object.entries({ 'kernel.unprivileged_userns_clone': 1, 'user.max_user_namespaces': 16384 });
  const off = settings.find(([name]) => sysctl(name) === '0')?.join('=');
  if (!off) return `bubblewrap needs user namespaces, and could not start. It said: ${said}`;
  const command = `echo ${off} | ${sudo}tee /etc/sysctl.d/60-deputy.conf && ${sudo}sysctl --system`;
  return `User namespaces are switched off. Switch them on: \`${command}\`.`;
}
