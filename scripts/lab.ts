import { once } from 'node:events';
import { startLab } from '../e2e/lab';
import { whyNoLab } from '../e2e/lab/availability';
import { runScript, SetupError } from './setup/setup-error';

const policy = `scheduler: none
minAge: 2s
reservations:
  - { user: u2002, hosts: 'n[01-02]' }
  - { user: research_alpha, hosts: n03 }
`;
const lightWork = 'while sleep 0.5; do for ((i = 0; i < 20000; i++)); do :; done; done';

await runScript(async () => {
  const obstacle = whyNoLab();
  if (obstacle !== null) throw new SetupError(`Cannot start: ${obstacle}.`);

  const lab = await startLab({ nodes: 3 });
  const [n01, n02, n03] = [lab.node('n01'), lab.node('n02'), lab.node('n03')];
  await Promise.all([
    n01.daemon('sleep infinity & sleep infinity & wait', { user: 'u2001' }),
    n01.daemon('sleep infinity', { user: 'u2002' }),
    n02.daemon(lightWork, { user: 'u2002', cgroup: n02.createCgroup('/user.slice/user-2002.slice') }),
    n02.daemon('trap "" TERM; sleep infinity', { user: 'u2003' }),
    n03.daemon('sleep infinity', { user: 'research_alpha' }),
    n03.daemon(lightWork, { user: 'research_beta' }),
  ]);

  const targets = `-i ${lab.inventory} -F ${lab.sshConfig} --policy ${lab.write('policy.yaml', policy)}`;
  console.log(`The lab is up. Its inventory is ${lab.inventory}:

  n01  127.0.0.1:${n01.port}  rogue: a tree of u2001             reserved: u2002
  n02  127.0.0.1:${n02.port}  rogue: u2003, which ignores TERM   reserved: u2002
  n03  127.0.0.1:${n03.port}  rogue: research_beta               reserved: research_alpha

  npx rackwarden scan ${targets}
  npx rackwarden serve ${targets}
  ssh -F ${lab.sshConfig} u2001@n01

The login is admin, who has sudo for kill alone. The same key opens root, viewer and u2001 to u2005.
Ctrl-C ends the lab and removes it.`);

  await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  await lab.close();
});
