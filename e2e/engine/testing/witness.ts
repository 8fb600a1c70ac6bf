import { existsSync, readFileSync } from 'node:fs';
import { waitFor, type LabNode } from '../../lab';

let witnesses = 0;

export interface Witness {
  pid: number;
  /** `PID:START` */
  key: string;
  /** The catchable signals that it has had, such as TERM and CONT. */
  heard: () => string[];
}

/** A single process that outlives every signal but KILL, and writes down the ones that it can catch. */
function witnessCommand(file: string): string {
  const note = `open my $f, ">>", "${file}"; print $f "$_[0]\\n"; close $f`;
  return `exec perl -e 'sub note { ${note} } $SIG{$_} = \\&note for qw(TERM CONT USR1 HUP); note "up"; sleep 1000 while 1'`;
}

async function awaitWitness(node: LabNode, file: string, pid: number): Promise<Witness> {
  const lines = () => (existsSync(node.path(file)) ? readFileSync(node.path(file), 'utf8').split('\n') : []);
  await waitFor('a witness', () => lines().includes('up'));
  return { pid, key: keyOf(node, pid), heard: () => lines().filter((line) => line !== '' && line !== 'up') };
}

export async function startWitness(node: LabNode, user: string): Promise<Witness> {
  const file = `/tmp/witness-${++witnesses}`;
  return awaitWitness(node, file, await node.daemon(witnessCommand(file), { user }));
}

/** Ends a process and gives its PID to a new witness, as a busy node would in time. */
export async function reusePid(node: LabNode, pid: number, user: string): Promise<Witness> {
  const file = `/tmp/witness-${++witnesses}`;
  const become = `setpriv --reuid=${user} --regid=${user} --clear-groups bash -c "$witness"`;
  await node.run(`read -r witness <<'END'
${witnessCommand(file).replaceAll('\n', ' ')}
END
    kill -KILL ${pid}
    while [[ -e /proc/${pid} ]]; do sleep 0.02; done
    sleep 0.02
    until [[ $! == ${pid} ]]; do
      echo ${pid - 1} >/proc/sys/kernel/ns_last_pid
      { [[ $BASHPID == ${pid} ]] && exec setsid ${become}; } </dev/null &>/dev/null &
    done`);
  return awaitWitness(node, file, pid);
}

/** Gives a reader of what the node's programs send to syslog from now on. */
export async function startSyslog(node: LabNode): Promise<() => string> {
  const listen =
    'my $s = IO::Socket::UNIX->new(Type => SOCK_DGRAM, Local => "/dev/log"); chmod 0666, "/dev/log"';
  const copy =
    'open my $f, ">", "/tmp/syslog"; $f->autoflush; print $f "$_\\n" while defined $s->recv($_, 4096)';
  await node.daemon(`exec perl -MIO::Socket -e '${listen}; ${copy}'`);
  await waitFor('syslog', () => existsSync(node.path('/tmp/syslog')));
  return () => readFileSync(node.path('/tmp/syslog'), 'utf8');
}

export function keyOf(node: LabNode, pid: number): string {
  return `${pid}:${node.process(pid)!.startTicks}`;
}

export function bootIdOf(node: LabNode): string {
  return readFileSync(node.path('/proc/sys/kernel/random/boot_id'), 'utf8').trim();
}
