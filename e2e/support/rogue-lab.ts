import { startLab, type Lab, type LabNode, type NodeOptions } from '../lab';

export type RogueLab = Awaited<ReturnType<typeof startRogueLab>>;

const policyText = 'scheduler: none\nminAge: 1s\nreservations:\n  - { user: u2002, hosts: n01 }\n';

/** An ssh_config for a console that `user` runs on `node`, who cannot read the lab's own copy of the key. */
export async function sshConfigOn(lab: Lab, node: LabNode, user: string) {
  const ssh = `/home/${user}/.ssh`;
  await node.run(`install -o ${user} -m 600 ${lab.identityFile} ${ssh}/key`);
  await node.run(`sed 's|${lab.identityFile}|${ssh}/key|' ${lab.sshConfig} >${ssh}/config`, { user });
  return `${ssh}/config`;
}

/** One watched node, n01, on which u2002 has a reservation and work. `others` are not in `targets`. */
export async function startRogueLab(...others: NodeOptions[]) {
  const lab = await startLab({ nodes: [{}, ...others] });
  const n01 = lab.node('n01');
  const policy = lab.write('policy.yaml', policyText);
  return {
    ...lab,
    n01,
    policy,
    reservedPid: await n01.daemon('sleep 9000', { user: 'u2002' }),
    plantRogue: (seconds: number) => n01.daemon(`sleep ${seconds}`, { user: 'u2001' }),
    sshConfigOn: (node: LabNode, user: string) => sshConfigOn(lab, node, user),
    targets: ['-w', 'n01', '-F', lab.sshConfig, '--policy', policy],
  };
}
