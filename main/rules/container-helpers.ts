import type { ContainerIdentity } from '../../shared/container';
import type { Judgement } from '../../shared/verdict';
import type { Process } from '../node/model/snapshot';
import { mayBeReaped } from './exempt-relatives';
import { programOf } from './programs';

const FILES_AND_NETWORK = 'fuse-overlayfs|slirp4netns|pasta(?:\\.avx2)?|rootlessport';
/** By a container's kind, the programs that serve it from outside its tree. Which one serves which cannot be seen. */
const HELPERS: Partial<Record<ContainerIdentity['kind'], RegExp>> = {
  podman: new RegExp(`^(?:podman|${FILES_AND_NETWORK})$`),
  docker: new RegExp(`^(?:docker(?:d|-compose|-proxy)?|containerd|rootlesskit|${FILES_AND_NETWORK})$`),
  apptainer: /^(?:squashfuse(?:_ll)?|fuse-overlayfs|fuse2fs)$/,
};
/** Anyone's client of root's Docker hands its signals on to the container that it is attached to. */
const ATTACHED_CLIENT = /^\S*docker(?:-compose)? (?:.* )?(?:run|attach|start|up)(?: |$)/s;

function serves(helper: Process, { kind, id, ownerUid }: ContainerIdentity): boolean {
  if (ownerUid === null) return kind === 'docker' && ATTACHED_CLIENT.test(helper.args ?? '');
  if (kind === 'apptainer' && helper.container?.id !== id) return false;
  return helper.uid === ownerUid && HELPERS[kind]?.test(programOf(helper)) === true;
}

/** Puts a caution on each process whose end could stop a container, or take its files or network, while it is spared. */
export function cautionContainerHelpers(
  suspects: Iterable<Process>,
  judgements: Map<Process, Judgement>,
): void {
  const spared = new Map<string, ContainerIdentity>();
  for (const [{ container }, given] of judgements) {
    if (!container || !HELPERS[container.kind] || mayBeReaped(given)) continue;
    if (given.reason !== 'protected' && given.reason !== 'awaiting-evidence')
      spared.set(
        container.kind === 'apptainer' ? container.id : `${container.kind} ${container.ownerUid}`,
        container,
      );
  }
  if (spared.size === 0) return;

  const containers = [...spared.values()];
  for (const process of suspects) {
    const given = judgements.get(process);
    if (!given || !mayBeReaped(given) || given.caution !== undefined) continue;
    const served = containers.find((container) => serves(process, container));
    if (served)
      judgements.set(process, {
        ...given,
        caution: `Its end may break ${served.name}, which is to be spared`,
      });
  }
}
