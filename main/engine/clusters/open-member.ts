import type { ClusterRequest, Notice, SavedCluster } from '../../../shared/contract/session';
import { InputError } from '../../../shared/errors';
import type { Ask } from '../../../shared/prompt';
import type { Happening, ServiceEvent } from '../../act/enforce/events';
import { isUrl } from '../../config/site/service-address';
import type { Fleet } from '../../fleet/fleet';
import { overSsh } from '../attach/attach';
import { overHttp } from '../attach/over-http';
import { type ClusterDependencies, prepareCluster } from '../open-cluster';
import { localMember } from './local-member';
import type { Member } from './member';
import { Notices } from './notices';
import { ServiceMember } from './service-member';

export interface MemberDependencies extends Omit<ClusterDependencies, 'notify'> {
  onNotice: (notice: Notice, cluster: SavedCluster) => void;
  onEvent: (event: ServiceEvent) => void;
  onFleet: (fleet: Fleet) => void;
}

const OWN_SETTINGS = {
  policyFile: '--policy',
  transport: '--transport',
  topologyFile: '--topology',
  intervalSeconds: '--interval',
} as const;

function observerFor(
  { name }: SavedCluster,
  { clock, onEvent }: MemberDependencies,
): (happening: Happening) => void {
  return (happening) =>
    onEvent({ schema: 1, time: new Date(clock.now()).toISOString(), cluster: name, ...happening });
}

/** Reads the cluster's files, so that a bad one fails before anything starts. The result starts it. */
export async function prepareMember(
  request: ClusterRequest,
  dependencies: MemberDependencies,
): Promise<() => Promise<Member>> {
  const { onNotice, onEvent, onFleet, ...ofCluster } = dependencies;
  const { isNamed: _, inheritsPolicy: __, ...saved } = dependencies.clusters().resolve(request);
  const notices = new Notices((notice) => onNotice(notice, saved));
  const { targets, sshConfig } = saved.spec;
  const ask: Ask = (question) => dependencies.ask(saved.site ? { ...question, cluster: saved.id } : question);
  if (targets.kind !== 'service') {
    const start = await prepareCluster(request, { ...ofCluster, ask, notify: notices.notify });
    return async () => {
      const running = await start();
      onFleet(running.context.fleet);
      return localMember(running, notices, onEvent);
    };
  }
  const [, flag] =
    Object.entries(OWN_SETTINGS).find(
      ([key]) => saved.spec[key as keyof typeof OWN_SETTINGS] !== undefined,
    ) ?? [];
  if (flag) throw new InputError(`${flag} does not apply to ${saved.name}, which its own service watches`);
  const { address, home: remoteHome, cluster, tokenFile } = targets;
  const attachment = isUrl(address)
    ? overHttp(address, tokenFile, dependencies.home)
    : overSsh({ host: address, remoteHome, cluster, sshConfig, ask });
  const parts = { attachment, cluster, notices, observe: observerFor(saved, dependencies) };
  return () => Promise.resolve(new ServiceMember(saved, parts, dependencies.lifetime === 'once'));
}

/** Stands in for one of several clusters that cannot be opened, so that the coverage says so. */
export function unopenedMember(saved: SavedCluster, cause: string, dependencies: MemberDependencies): Member {
  const message = `It cannot be opened: ${cause}`;
  return {
    saved,
    watching: null,
    describe: () => ({
      cluster: { ...saved, simulated: false, policyFile: '' },
      readOnly: dependencies.readOnly,
      notices: [{ key: 'open', message }],
    }),
    dispatch: () => Promise.resolve({ ok: false, code: 'unavailable', message }),
    observe: observerFor(saved, dependencies),
    close: () => Promise.resolve(),
  };
}
