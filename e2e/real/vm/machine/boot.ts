import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { reservePort, waitFor } from '../../../lab';
import { vmImage } from './image';
import { VirtualMachine } from './virtual-machine';

/** Names the folder of a machine that keep.ts keeps up. */
export const KEPT_VM = 'RACKWARDEN_VM';

async function awaitStartUp(vm: VirtualMachine, hasEnded: () => boolean): Promise<void> {
  const answers = () =>
    vm.run('true').then(
      () => true,
      () => false,
    );
  await waitFor('SSH on the virtual machine', () => hasEnded() || answers(), 900_000);
  const { stdout: state } = await vm.tryRun('systemctl is-system-running --wait');
  if (state !== 'running\n') throw new Error(`systemd is ${state}${await vm.run('systemctl --failed')}`);
}

/** Boots a fresh machine. Its disk is thrown away on `close`, or when this process ends, however it ends. */
export async function bootVm(): Promise<VirtualMachine> {
  const image = await vmImage();
  const port = await reservePort();
  const dir = mkdtempSync(join(tmpdir(), 'rackwarden-vm-'));
  for (const name of ['id_ed25519', 'host_key.pub']) copyFileSync(join(image, name), join(dir, name));
  writeFileSync(join(dir, 'port'), String(port));
  const qemu = spawn('bash', [join(import.meta.dirname, 'run-qemu.sh'), image, dir, String(port)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  const printed = text(qemu.stderr);
  const closed = once(qemu, 'close');
  const vm = new VirtualMachine(dir, async () => {
    qemu.stdin.end();
    await closed;
  });
  try {
    await awaitStartUp(vm, () => qemu.exitCode !== null);
    return vm;
  } catch (error) {
    const screen = qemu.exitCode === null ? readFileSync(join(dir, 'console.log'), 'utf8') : '';
    await vm.close();
    throw new Error(`The virtual machine did not boot:\n${await printed}${screen}`, { cause: error });
  }
}

export async function bootOrJoinVm(): Promise<VirtualMachine> {
  const kept = process.env[KEPT_VM];
  return kept ? new VirtualMachine(kept, () => Promise.resolve()) : bootVm();
}
