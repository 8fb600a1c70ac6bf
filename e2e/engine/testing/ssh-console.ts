// A console with every kind of child in every state. It prints a line once they all run, and waits to be ended.
import { once } from 'node:events';
import { createTransport } from '../../../main/node/transport/create-transport';
import { hostNamed } from '../../../shared/host';

let asked = () => {};
const question = new Promise<void>((resolve) => (asked = resolve));
const ask = () => new Promise<null>(() => asked());
const connect = (kind: 'local' | 'ssh2' | 'openssh', name: string) =>
  createTransport({ kind, sshConfig: process.argv[2], ask }).connect(
    hostNamed(name),
    new AbortController().signal,
  );

void connect('openssh', 'inner');
void connect('openssh', 'guarded');
for (const connecting of [connect('local', 'here'), connect('openssh', 'n01'), connect('ssh2', 'n02')]) {
  const shell = await (await connecting).openShell();
  shell.stdin.write('sleep 600 & echo started; wait\n');
  await once(shell.stdout, 'data');
}
await question;
console.log('ready');
