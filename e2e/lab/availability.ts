import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { machineHierarchies } from './hierarchies';

export const namespaceFlags = ['--pid', '--mount', '--uts', '--ipc', '--cgroup'];

/** Why this machine cannot run the lab, or null if it can. */
export function whyNoLab(): string | null {
  if (process.platform !== 'linux') return 'the lab needs Linux';
  if (process.getuid?.() !== 0) return 'the lab needs root';
  if (spawnSync('unshare', [...namespaceFlags, '--fork', 'true']).status !== 0)
    return 'the lab needs to create namespaces';
  if (!machineHierarchies().some(({ version }) => version === 2)) return 'the lab needs a cgroup v2 mount';
  if (!existsSync('/usr/sbin/sshd')) return 'the lab needs sshd (apt-get install openssh-server)';
  return null;
}

/** In CI nothing is skipped, so a missing lab fails each test that needs it. */
export function reasonToSkipLab(): string | null {
  return process.env.CI ? null : whyNoLab();
}
