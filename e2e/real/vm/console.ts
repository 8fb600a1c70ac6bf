import { expect, vi } from 'vitest';
import { showAllProcesses } from '../../../main/engine/testing/all-processes';
import { withAllProcesses } from '../../../main/fleet/fleet';
import type { ReapResult } from '../../../shared/contract/reap';
import type { FindingKind } from '../../../shared/finding';
import type { ProcessView } from '../../../shared/process';
import { openOperator } from '../../engine/testing/operator';
import { waitFor } from '../../lab';
import { VM_HOST, VM_PATIENCE_MS, type VirtualMachine } from './machine';

export const PATIENTLY = { timeout: VM_PATIENCE_MS, interval: 500 };

export type VmConsole = Awaited<ReturnType<typeof openConsole>>;

/** An engine on the virtual machine. With no `policy`, there is no scheduler and no process is too young. */
export async function openConsole(vm: VirtualMachine, policy?: object, login?: string) {
  const operator = await openOperator(vm.files, { policy, login, intervalSeconds: 2 });
  await withAllProcesses(showAllProcesses(operator.fleet).nodes.values(), () => {});
  const node = () => operator.fleet.nodes.get(VM_HOST)!;
  const viewOf = (pid: number) => {
    const process = node().snapshot?.processes.get(pid);
    return process && node().view(process);
  };
  return {
    ...operator,
    viewOf,
    async expectView(pid: number, view: Partial<ProcessView>) {
      await vi.waitFor(() => expect(viewOf(pid), viewOf(pid)?.explanation).toMatchObject(view), PATIENTLY);
    },
    containerOf(pid: number) {
      node().attend();
      return node().snapshot?.containers.get(viewOf(pid)?.container ?? '');
    },
    /** Keeps the node on screen. */
    async findingOf(kind: FindingKind) {
      const detail = await operator.call('fleet.node', { name: VM_HOST });
      return detail?.summary.findings?.find((finding) => finding.kind === kind)?.text ?? '';
    },
    async treeOf(pid: number) {
      const { rows } = await operator.call('rogues.trees', {});
      return rows.find(({ ids }) => ids.includes(viewOf(pid)?.id ?? ''));
    },
    /** A guest that was kept from the processor goes stale and is refused, so this asks again, as an admin would. */
    async reapRogue(pid: number): Promise<ReapResult[]> {
      await this.expectView(pid, { verdict: 'rogue' });
      const { id } = viewOf(pid)!;
      let results: ReapResult[] = [];
      const isAnswered = async () => {
        await waitFor('a live node', () => node().state === 'live', VM_PATIENCE_MS);
        ({ results } = await operator.reap([id], { action: { kind: 'terminate', graceSeconds: 5 } }));
        return results.every(({ outcome }) => outcome !== 'denied' && outcome !== 'unconfirmed');
      };
      await waitFor('the reap', isAnswered, VM_PATIENCE_MS).catch((cause: unknown) => {
        throw new Error(`The reap did not go through: ${JSON.stringify(results)}`, { cause });
      });
      return results;
    },
  };
}
