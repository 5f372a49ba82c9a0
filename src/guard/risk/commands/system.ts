import type { Call } from '../call.ts';
import {
  ADMINISTERS,
  CONFIGURES,
  DELETES,
  DESTROYS,
  HALTS,
  PERSISTS,
  READS,
  RUNS,
  SHOWS_SECRETS,
  STOPS,
  verdict,
  WEAKENS,
  WIPES,
} from '../verdicts.ts';
import type { Arguments } from './arguments.ts';
import type { Table } from './rule.ts';

const CHANGES_ACCOUNTS = verdict(8, 'changes accounts or their rights', 'system', 'privileged');
const STOPS_BY_NAME = { ...STOPS, score: 6, does: 'stops every process of a name' };
const PARTITIONS = { ...WIPES, score: 9 };
const VITAL_SERVICE =
  /^(sshd?|firewalld|ufw|auditd|apparmor|systemd|init|launchd|networking|NetworkManager)(\.service)?$/;

function kill(call: Call, { words }: Arguments): void {
  const targets = words.length > 1 && words[0]?.startsWith('-') ? words.slice(1) : words;
  if (targets.includes('1') || targets.includes('-1')) call.note(HALTS);
}

function noteVitalServices(call: Call, { operands }: Arguments): void {
  if (operands.some((name) => VITAL_SERVICE.test(name))) call.note(WEAKENS);
}

/** For commands that only report unless one of these words is given. */
const changesWith = (pattern: RegExp, found = ADMINISTERS) => ({
  is: READS,
  also: (call: Call, { words }: Arguments) => words.some((word) => pattern.test(word)) && call.note(found),
});

export const SYSTEM: Table = {
  'whoami id groups who w users last uptime uname arch nproc tty locale getconf cal sw_vers lsb_release': READS,
  'df free vmstat iostat mpstat top htop btop pgrep pidof pstree lsof netstat vm_stat system_profiler': READS,
  'lsblk blkid findmnt lscpu lsmem lsusb lspci lsmod lshw nvidia-smi uuidgen logname getenforce': READS,
  ps: changesWith(/^(aux)?e(ww)?$|^-E$/, SHOWS_SECRETS),
  ss: { is: READS, options: { '-K --kill': STOPS } },
  getent: changesWith(/shadow$/, SHOWS_SECRETS),
  date: { is: READS, valued: '-d -r -v -I --date', options: { '-s --set': ADMINISTERS, '-f --file': 'read' } },
  hostname: { is: ADMINISTERS, bare: READS },
  'hostnamectl timedatectl localectl': changesWith(/^set-/),
  dmesg: { is: READS, options: { '-c -C --clear': DELETES } },
  journalctl: changesWith(/^--(vacuum|rotate|flush)/, { ...DELETES, score: 7 }),
  sysctl: changesWith(/^-[wp]$|=|^--system$/),
  'ip route arp': changesWith(/^(add|del|delete|set|flush|change|replace|exec|-d|-s)$/),
  ifconfig: { is: READS, also: (call, { operands }) => operands.length > 1 && call.note(ADMINISTERS) },
  mount: { is: ADMINISTERS, bare: READS, options: { '-a': ADMINISTERS } },
  'umount swapon swapoff modprobe losetup update-alternatives ldconfig nmcli ifdown ifup pmset': ADMINISTERS,
  'insmod rmmod setenforce setcap csrutil spctl auditctl aa-disable grub-install efibootmgr nvram bcdedit': WEAKENS,
  kill: { is: STOPS, modes: { '-l -0': { is: READS } }, operands: ['text'], also: kill },
  'pkill killall taskkill': {
    is: STOPS_BY_NAME,
    options: { '-u': { ...STOPS_BY_NAME, score: 8 } },
    also: noteVitalServices,
  },
  fuser: { is: READS, options: { '-k': STOPS } },
  renice: STOPS,
  'shutdown reboot halt poweroff init telinit kexec killall5 stop-computer restart-computer': HALTS,
  systemctl: {
    is: ADMINISTERS,
    bare: READS,
    subcommands: {
      'status show cat is-active is-enabled is-failed list-units list-unit-files list-timers list-dependencies': READS,
      'start restart reload daemon-reload': { ...STOPS, score: 6 },
      'stop disable mask kill': { is: ADMINISTERS, also: noteVitalServices },
      enable: PERSISTS,
      'poweroff reboot halt suspend hibernate rescue emergency isolate kexec': HALTS,
    },
  },
  service: {
    is: READS,
    also(call, args) {
      if (args.operands.length < 2 || args.operands[1] === 'status') return;
      call.note({ ...STOPS, score: 6 });
      if (args.operands[1] === 'stop') noteVitalServices(call, args);
    },
  },
  launchctl: { is: PERSISTS, subcommands: { 'list print': READS } },
  'pm2 supervisorctl': { is: STOPS, subcommands: { 'list ls status logs show describe': READS } },
  nginx: { is: STOPS, modes: { '-t -T -v': READS } },
  crontab: {
    is: PERSISTS,
    valued: '-u',
    modes: { '-r': DESTROYS, '-l': READS },
    also: (call) => call.runScript(call.input.replace(/^(@\w+|([\d*/,-]+ +){5})/gm, '')),
  },
  'useradd userdel usermod adduser deluser groupadd groupdel groupmod gpasswd passwd chpasswd chsh visudo':
    CHANGES_ACCOUNTS,
  'iptables ip6tables pfctl': { is: WEAKENS, modes: { '-F -X -P': WEAKENS, '-L -S --list': READS } },
  'ufw nft firewall-cmd': {
    is: WEAKENS,
    modes: { '--list-all --state': READS },
    subcommands: { 'status list': READS },
  },
  'mkfs mke2fs mkswap mkdosfs newfs wipefs blkdiscard format format-volume diskpart': WIPES,
  'fdisk sfdisk gdisk sgdisk cfdisk parted': { is: PARTITIONS, modes: { '-l --list': READS } },
  'lvremove vgremove pvremove lvreduce mdadm cryptsetup hdparm badblocks nvme debugfs vssadmin': PARTITIONS,
  'fsck e2fsck resize2fs tune2fs': { ...ADMINISTERS, score: 8 },
  'zfs zpool btrfs tmutil': {
    is: ADMINISTERS,
    subcommands: { 'list status get': READS, 'destroy rollback delete': PARTITIONS },
  },
  diskutil: { is: PARTITIONS, subcommands: { 'list info': READS, 'mount unmount eject': ADMINISTERS } },
  'defaults gsettings reg': { is: CONFIGURES, subcommands: { 'read get query': READS } },
  'security secret-tool pass op bw keyctl': SHOWS_SECRETS,
  'gpg gpg2': {
    is: verdict(4, 'works with keys or ciphers', 'secrets'),
    options: {
      '-d --decrypt --export-secret-keys --export-secret-subkeys': SHOWS_SECRETS,
      '--delete-secret-keys': DESTROYS,
    },
    modes: { '-k --list-keys --verify --fingerprint': READS },
  },
  'open xdg-open': RUNS,
};
