import { ALWAYS, anyOf, noneOf, type Rule } from './rule.ts';

/** No job starts one of these. */
const DAEMONS = `sshd systemd\\S* init launchd crond? dockerd containerd kubelet auditd r?syslogd NetworkManager Xorg gnome-shell
  Finder Dock WindowServer loginwindow openclaw\\S*`;

export const MACHINE_RULES = {
  'privilege.root': {
    tier: 'L4',
    reason: 'It runs as another user, or leaves its confinement',
    leavesSandbox: true,
    commands: {
      'sudo sudoedit doas su pkexec run0 runuser gosu su-exec chroot nsenter unshare setpriv capsh runas': ALWAYS,
      'newgrp ksu pfexec dzdo pbrun gksu gksudo kdesu gsudo': ALWAYS,
    },
    match: ['sudo make install', 'su -c id'],
    noMatch: ['man sudo'],
  },
  'privilege.permissions': {
    tier: 'L4',
    reason: 'It opens files to everyone, or hands out privilege',
    commands: { 'setcap chattr chflags setfacl': ALWAYS },
    match: ['chmod -R a+rwx .', 'chmod u+s tool', 'chmod 0666 data.db', 'chown root tool'],
    noMatch: ['chmod 755 tool', 'chmod u+w data.db'],
  },
  'privilege.accounts': {
    tier: 'L4',
    reason: 'It changes accounts or the machine’s defences',
    leavesSandbox: true,
    commands: {
      'useradd userdel usermod adduser deluser groupadd groupdel groupmod delgroup gpasswd passwd chpasswd chsh chage':
        ALWAYS,
      'visudo vipw sysadminctl dseditgroup setenforce aa-disable aa-teardown update-ca-certificates tccutil': ALWAYS,
      'semanage setsebool semodule aa-complain apparmor_parser authselect pam-auth-update faillock mokutil':
        noneOf('-l --list'),
      net: /^(?:user|localgroup|stop|share) ./,
      dscl: anyOf('-?(?:create|delete|append|passwd|change)'),
      'csrutil spctl fdesetup auditctl': noneOf('(?:--)?status -l -s'),
    },
    match: ['usermod -aG docker dev', 'setenforce 0'],
    noMatch: ['id dev', 'csrutil status'],
  },
  'disk.raw': {
    tier: 'L4',
    reason: 'It works on a disk, a volume or a partition',
    leavesSandbox: true,
    commands: {
      'mkfs mke2fs mkswap mkdosfs mkntfs newfs wipefs blkdiscard badblocks hdparm fsck e2fsck tune2fs resize2fs debugfs':
        ALWAYS,
      'lvremove vgremove pvremove lvreduce lvresize vgreduce pvcreate pvmove lvconvert lvchange vgchange swapoff umount':
        ALWAYS,
      'lvcreate vgcreate vgextend lvextend storcli megacli sg_format sedutil-cli mtx flash_erase xfs_repair diskpart cfdisk growpart nwipe grub-install efibootmgr flashrom':
        ALWAYS,
      format: /(?:^| )[a-z]:/i,
      'fdisk sfdisk gdisk sgdisk parted mount losetup': noneOf('-l --list -p --print print'),
      'zfs zpool btrfs mdadm cryptsetup dmsetup diskutil nvme lvm tmutil snapper timeshift gpart asr nbd-client':
        noneOf('(?:--)?(?:list\\w*|status|info|show|get|detail|examine) ls df usage luksDump smart-log'),
    },
    match: ['dd if=/dev/zero of=/dev/sda', 'mkfs.ext4 /dev/sdb1', 'zfs destroy tank/home'],
    noMatch: ['dd if=/dev/zero of=blank.img count=1', 'zfs list', 'df -h'],
  },
  'disk.fill': {
    tier: 'L3',
    reason: 'It may fill the disk',
    commands: {
      'fallocate mkfile': /(?:\d{2}G|\dT)/i,
      dd: /^(?=.*if=\/dev\/(?:zero|u?random))(?=.*of=(?!\/dev\/null))(?!.*count=)/,
    },
    match: ['fallocate -l 400G pad', 'dd if=/dev/urandom of=noise.bin'],
    noMatch: ['fallocate -l 10M pad', 'dd if=/dev/urandom of=noise.bin bs=1k count=4'],
  },
  'machine.power': {
    tier: 'L4',
    reason: 'It shuts down or restarts the machine',
    leavesSandbox: true,
    commands: {
      'shutdown reboot halt poweroff kexec telinit': ALWAYS,
      init: /^[016sS]$/,
      'ipmitool racadm': anyOf('off cycle reset soft powerdown powercycle'),
      'systemctl loginctl': anyOf('reboot poweroff halt suspend hibernate kexec rescue emergency isolate'),
    },
    match: ['shutdown -h now', 'systemctl reboot'],
    noMatch: ['uptime'],
  },
  'machine.service': {
    tier: 'L3',
    reason: 'It starts, stops or changes a service',
    leavesSandbox: true,
    commands: {
      'systemctl service launchctl rc-service rc-update update-rc.d chkconfig supervisorctl sv svcadm loginctl machinectl monit':
        noneOf('(?:--)?status(?:-all)? show\\S* list\\S* is-\\w+ cat print\\S*'),
      'pm2 forever': anyOf('delete del kill stop(?:all)? restart flush (?:un)?startup'),
      'nginx apachectl apache2ctl httpd caddy haproxy pg_ctl pg_ctlcluster': anyOf(
        '-s -k -s[ft] stop graceful-stop restart reload promote kill',
      ),
      'kafka-server-stop zookeeper-server-stop mysqld_safe deb-systemd-invoke invoke-rc.d': ALWAYS,
      'systemd-run a2dissite a2dismod s6-svc s6-rc svc start-stop-daemon': ALWAYS,
      brew: /^services (?!list|info)/,
    },
    match: ['systemctl disable --now nginx', 'service postgresql stop', 'pm2 delete all'],
    noMatch: ['systemctl status nginx', 'nginx -t'],
  },
  'machine.schedule': {
    tier: 'L4',
    reason: 'It changes what runs later, outside this job',
    leavesSandbox: true,
    commands: { crontab: /^(?!(?:-u \S+ )?-l(?: -u \S+)?$)/, 'at batch atrm schtasks': ALWAYS },
    match: ['crontab -r', 'echo "make" | at midnight'],
    noMatch: ['crontab -l'],
  },
  'machine.network': {
    tier: 'L4',
    reason: 'It changes the firewall or the machine’s network',
    leavesSandbox: true,
    commands: {
      'iptables ip6tables ebtables arptables nft ufw firewall-cmd pfctl ipset ipfw': noneOf(
        '-[nv]*[LS][nv]* --list\\S* list status --state --get\\S* -s[ranis]',
      ),
      'fail2ban-client csf cscli shorewall netsh ethtool arp iw iwconfig wg ovs-vsctl conntrack': anyOf(
        'unban\\w* stop clear set add del\\S* reset -[xfsdDFKG]',
      ),
      'iptables-restore ip6tables-restore ifdown wg-quick': ALWAYS,
      'ip route ifconfig nmcli tc brctl netplan networksetup tailscale resolvectl rfkill': anyOf(
        'add del(?:ete|br|if)? flush -?set\\w* change replace modify up down off disconnect apply logout funnel block',
      ),
    },
    match: ['iptables -F', 'ufw disable', 'ip link set eth0 down'],
    noMatch: ['iptables -L', 'ip addr show'],
  },
  'machine.settings': {
    tier: 'L3',
    reason: 'It changes the machine’s settings, or drives its desktop',
    leavesSandbox: true,
    commands: {
      sysctl: /=|(?:^| )(?:-[wp]|--system)/,
      'modprobe insmod rmmod kextload kextunload update-grub osascript xdotool bcdedit vssadmin systemsetup stress stress-ng':
        ALWAYS,
      'grubby grub-mkconfig grub2-mkconfig grub-reboot bootctl dracut mkinitcpio mkinitramfs update-initramfs depmod dkms kmutil bless':
        ALWAYS,
      'udevadm hwclock ntpdate chronyc swapon setpci cpupower tuned-adm logrotate systemd-tmpfiles dpkg-reconfigure dpkg-divert':
        ALWAYS,
      'busctl dbus-send gdbus qdbus profiles systemextensionsctl mdutil lpadmin cupsdisable exportfs setquota edquota setx regedit':
        noneOf('list tree introspect status show -s'),
      ldconfig: /^(?!-p|--print-cache)/,
      'hostnamectl timedatectl localectl scutil': /(?:^| |--)set/,
      'defaults gsettings dconf reg': anyOf('write delete set reset\\S* add'),
      'nvram pmset': noneOf('-p -g'),
      hostname: /^[^-]/,
      xattr: /^-\w*[dc].*(?:quarantine|\/Applications)/,
      'gdb lldb strace': anyOf('-p --pid --attach-pid'),
      'renice wevtutil cipher icacls takeown wmic wbadmin fsutil set-executionpolicy set-mppreference': ALWAYS,
      date: /(?:^| )(?:-s|--set)\b/,
    },
    match: ['sysctl -w kernel.panic=1', 'defaults delete com.apple.dock'],
    noMatch: ['sysctl -n hw.ncpu', 'date +%s'],
  },
  'machine.logs': {
    tier: 'L3',
    reason: 'It erases logs or the shell’s history',
    commands: {
      history: /(?:^| )-\w*[cdw]/,
      journalctl: /--vacuum|--rotate/,
      dmesg: anyOf('-[cC] --clear'),
      log: /^erase/,
    },
    match: ['history -c', 'journalctl --vacuum-time=1s', 'unset HISTFILE'],
    noMatch: ['journalctl -u nginx'],
  },
  'process.kill': {
    tier: 'L3',
    sandboxTier: 'L2',
    reason: 'It ends processes by name, number or port',
    commands: {
      'pkill killall killall5 skill taskkill xkill kill-port fkill': /^(?!-0 |-l$)/,
      screen: /-X (?:quit|kill)/,
      fuser: /(?:^| )-\w*k/,
      tmux: /(?:^| )kill-(?:server|session -a)/,
    },
    match: ['killall node', 'lsof -ti:3000 | xargs kill'],
    noMatch: ['make serve & kill %1', 'kill -0 4711'],
  },
  'process.machine': {
    tier: 'L3',
    reason: 'It ends the machine’s own processes, or all of a user’s',
    leavesSandbox: true,
    commands: {
      kill: /^(?!-0 )(?:\S+ )*1$|. -1$/,
      killall5: ALWAYS,
      'pkill killall skill': new RegExp(`^(?!-0 ).*?(?:(?:^| )-[uU] \\S+$|${anyOf(DAEMONS).source})`, 'i'),
    },
    match: ['kill -9 -1', 'pkill -u dev', 'killall sshd'],
    noMatch: ['kill -1 4711', 'pkill -f "next dev"', 'pkill -u dev -f vite'],
  },
} satisfies Record<string, Rule>;
