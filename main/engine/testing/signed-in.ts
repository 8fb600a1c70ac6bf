import { stringify } from 'yaml';
import type { Grant, Identity, Role } from '../../../shared/access';
import { startFakeSite } from './fake-site';
import { finish } from './fake-time';

export function person(name: string, grants: Grant[]): Identity {
  return { operator: name, user: name, grants, signedIn: { as: 'person', name } };
}

export const as = (role: Role, name: string = role) => person(name, [{ role, clusters: null }]);

/** A service with the clusters alpha, of `n01` and `n02`, and beta, of their twins. */
export async function openSite({ allClusters = true } = {}) {
  const site = startFakeSite();
  const alpha = { inventory: 'hosts', policy: 'policy.yaml', interval: 1 };
  const beta = { ...alpha, sshConfig: site.write('twin', '') };
  site.write('site.yaml', stringify({ clusters: { alpha, beta } }));
  const engine = site.engine('standing');
  await finish(engine.open(allClusters ? { allClusters } : { cluster: 'alpha' }));
  await finish(engine.call('fleet.wait', {}));
  const ask =
    (identity: Identity) =>
    async (name: string, input = {}) => {
      const reply = await finish(engine.dispatch(name, input, identity));
      if (!reply.ok) throw new Error(`${reply.code}: ${reply.message}`);
      return JSON.parse(JSON.stringify(reply.value));
    };
  return { site, engine, ask };
}
