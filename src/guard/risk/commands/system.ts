import * as V from '../verdicts.ts';
import { type Arguments, type CommandRule, type CommandTable, group, program, type RatedCall } from './rule.ts';

const CHANGES_ACCOUNTS = V.verdict(8, 'changes accounts or their rights', 'system', 'privileged');
const STOPS_BY_NAME = { ...V.STOPS, score: 6, description: 'stops every process of a name' };
const PARTITIONS = { ...V.WIPES, score: 9 };
const VITAL_SERVICE =
  /^(sshd?|firewalld|ufw|auditd|apparmor|systemd|init|launchd|networking|NetworkManager)(\.service)?$/;

function kill(call: RatedCall, { words }: Arguments): void {
  const targets = words.length > 1 && words[0]?.startsWith('-') ? words.slice(1) : words;
  if (targets.includes('1') || targets.includes('-1')) call.note(V.HALTS);
}

function service(call: RatedCall, { operands: [name = '', action = 'status'] }: Arguments): void {
  if (action !== 'status') call.note({ ...V.STOPS, score: 6 });
  if (action === 'stop' && VITAL_SERVICE.test(name)) call.note(V.WEAKENS);
}

/** Builds the rule for a command that only reports, unless one of its words matches `pattern`. */
const changesWith = (pattern: RegExp, found = V.ADMINISTERS): CommandRule => ({
  verdict: V.READS,
  ifWord: [pattern, found],
});

export const SYSTEM: CommandTable = {
  'whoami id groups who w users last uptime uname arch nproc tty locale getconf cal sw_vers lsb_release': V.READS,
  'df free vmstat iostat mpstat top htop btop pgrep pidof pstree lsof netstat vm_stat system_profiler': V.READS,
  'lsblk blkid findmnt lscpu lsmem lsusb lspci lsmod lshw nvidia-smi uuidgen logname getenforce': V.READS,
  ps: changesWith(/^(aux)?e(ww)?$|^-E$/, V.SHOWS_SECRETS),
  ss: { verdict: V.READS, options: { '-K --kill': V.STOPS } },
  getent: changesWith(/shadow$/, V.SHOWS_SECRETS),
  date: {
    verdict: V.READS,
    valueOptions: '-d -r -v -I --date',
    options: { '-s --set': V.ADMINISTERS, '-f --file': 'read' },
  },
  hostname: { verdict: V.ADMINISTERS, withoutOperands: V.READS },
  'hostnamectl timedatectl localectl': changesWith(/^set-/),
  dmesg: { verdict: V.READS, options: { '-c -C --clear': V.DELETES } },
  journalctl: changesWith(/^--(vacuum|rotate|flush)/, { ...V.DELETES, score: 7 }),
  sysctl: changesWith(/^-[wp]$|=|^--system$/),
  'ip route arp': changesWith(/^(add|del|delete|set|flush|change|replace|exec|-d|-s)$/),
  ifconfig: { verdict: V.READS, also: (call, { operands }) => operands.length > 1 && call.note(V.ADMINISTERS) },
  mount: { verdict: V.ADMINISTERS, withoutOperands: V.READS, options: { '-a': V.ADMINISTERS } },
  'umount swapon swapoff modprobe losetup update-alternatives ldconfig nmcli ifdown ifup pmset': V.ADMINISTERS,
  'insmod rmmod setenforce setcap csrutil spctl auditctl aa-disable grub-install efibootmgr nvram bcdedit': V.WEAKENS,
  kill: { verdict: V.STOPS, modes: { '-l -0': { verdict: V.READS } }, operands: kill },
  'pkill killall taskkill': {
    verdict: STOPS_BY_NAME,
    options: { '-u': { ...STOPS_BY_NAME, score: 8 } },
    ifWord: [VITAL_SERVICE, V.WEAKENS],
  },
  fuser: { verdict: V.READS, options: { '-k': V.STOPS } },
  renice: V.STOPS,
  'shutdown reboot halt poweroff init telinit kexec killall5 stop-computer restart-computer': V.HALTS,
  systemctl: program(V.ADMINISTERS, '', {
    'cat is-active is-enabled is-failed get-default': V.READS,
    'start restart reload daemon-reload': { ...V.STOPS, score: 6 },
    'stop disable mask kill': { verdict: V.ADMINISTERS, ifWord: [VITAL_SERVICE, V.WEAKENS] },
    enable: V.PERSISTS,
    'poweroff reboot halt suspend hibernate rescue emergency isolate kexec': V.HALTS,
  }),
  service: { operands: service },
  launchctl: group(V.PERSISTS, { print: V.READS }),
  'pm2 supervisorctl': group(V.STOPS, {}),
  nginx: { verdict: V.STOPS, modes: { '-t -T -v': V.READS } },
  crontab: {
    verdict: V.PERSISTS,
    valueOptions: '-u',
    modes: { '-r': V.DESTROYS, '-l': V.READS },
    also: (call) => call.runScript(call.input.replace(/^(@\w+|([\d*/,-]+ +){5})/gm, '')),
  },
  'useradd userdel usermod adduser deluser groupadd groupdel groupmod gpasswd passwd chpasswd chsh visudo':
    CHANGES_ACCOUNTS,
  'iptables ip6tables pfctl': { verdict: V.WEAKENS, modes: { '-F -X -P': V.WEAKENS, '-L -S --list': V.READS } },
  'ufw nft firewall-cmd': { verdict: V.WEAKENS, modes: { '--list-all --state': V.READS }, subcommands: {} },
  'mkfs mke2fs mkswap mkdosfs newfs wipefs blkdiscard format format-volume diskpart': V.WIPES,
  'fdisk sfdisk gdisk sgdisk cfdisk parted': { verdict: PARTITIONS, modes: { '-l --list': V.READS } },
  'lvremove vgremove pvremove lvreduce mdadm cryptsetup hdparm badblocks nvme debugfs vssadmin': PARTITIONS,
  'fsck e2fsck resize2fs tune2fs': { ...V.ADMINISTERS, score: 8 },
  'zfs zpool btrfs tmutil': group(V.ADMINISTERS, { 'destroy rollback delete': PARTITIONS }),
  diskutil: group(PARTITIONS, { 'mount unmount eject': V.ADMINISTERS }),
  'defaults gsettings reg': group(V.CONFIGURES, { 'read query': V.READS }),
  'security secret-tool pass op bw keyctl': V.SHOWS_SECRETS,
  'gpg gpg2': {
    verdict: V.verdict(4, 'works with keys or ciphers', 'secrets'),
    options: {
      '-d --decrypt --export-secret-keys --export-secret-subkeys': V.SHOWS_SECRETS,
      '--delete-secret-keys': V.DESTROYS,
    },
    modes: { '-k --list-keys --verify --fingerprint': V.READS },
  },
  'open xdg-open': V.RUNS,
};
