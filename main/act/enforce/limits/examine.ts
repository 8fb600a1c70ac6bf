import type { DoctorResult } from '../../../../shared/contract/doctor';
import { messageOf } from '../../../../shared/errors';
import { listsNode } from '../../../config/inventory/host-match';
import type { Fleet, FleetNode } from '../../../fleet/fleet';
import { obstacleTo } from './decide';
import { readCgroup } from './node-script';

/** Any user's slice tells what the login may do. */
const SOME_UID = 60_000;

export function sudoersRuleFor(login: string): string {
  const slice = String.raw`user-[0-9]+\.slice`;
  const set = `/usr/bin/systemctl ^set-property --runtime ${slice} (CPUQuota|MemoryHigh)=([0-9.]*[KMGT%]?|infinity)$`;
  const unpin = String.raw`/usr/bin/rm ^/run/systemd/system\.control/${slice}\.d/50-(CPUQuota|MemoryHigh)\.conf$`;
  return `${login} ALL=(root) NOPASSWD: ${set}, ${unpin}`;
}

/** Whether users can be limited, on login nodes and wherever a rule may ask for it. */
export async function examineLimits({ policy }: Fleet, node: FleetNode): Promise<DoctorResult[]> {
  const { rules, escalation } = policy.enforcement;
  const limits = (each: { action: string }): boolean => each.action === 'limit';
  const isLoginNode = listsNode(policy.loginNodes.hosts, node.names);
  const isNeeded = rules.some(limits) || (isLoginNode && escalation.steps.some(limits));
  if (!(isNeeded || isLoginNode) || node.state !== 'live' || !node.connection) return [];
  const lacking = (message: string, fix: string): DoctorResult[] => [
    { check: 'limits', status: isNeeded ? 'warning' : 'ok', message, fix },
  ];
  try {
    const reading = await readCgroup(node.connection, { user: '', uid: SOME_UID, probes: true });
    if (!reading) return [];
    const { lacks, means } = reading;
    if (lacks !== null)
      return lacking(
        `only renice is possible: ${lacks}`,
        !lacks.includes('sudo')
          ? 'To limit users there, log in as root, with the cpu controller mounted.'
          : `Add to sudoers (sudo 1.9.10 or later): ${sudoersRuleFor(node.loginName ?? 'LOGIN')}`,
      );
    const [cpu, memory] = [obstacleTo('cpu', reading), obstacleTo('memory', reading)];
    if (cpu !== null) return lacking(cpu, 'Enable the cpu controller.');
    const way = means === 'systemd' ? 'their systemd slices' : 'the cgroup files';
    const message = [`users can be limited through ${way}`, ...(memory === null ? [] : [memory])].join('; ');
    return [{ check: 'limits', status: 'ok', message, fix: null }];
  } catch (error) {
    return lacking(`it is not known whether users can be limited: ${messageOf(error)}`, 'Check again.');
  }
}
