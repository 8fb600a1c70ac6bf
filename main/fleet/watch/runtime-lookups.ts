import { groupBy } from '../../../shared/group-by';
import type { Link } from '../../node/collect/link';
import type { RuntimeContainer } from '../../node/model/container-names';
import type { NodeModel } from '../../node/model/node-model';
import { parseDockerLine } from '../../node/parse/runtimes';

const BATCH = 200;
const MIN_GAP_MS = 2000;
const RETRY_UNANSWERED_MS = 60_000;
const RETRY_REFUSED_MS = 600_000;

/** A Docker daemon's uid, or the one look-up of Podman's starters. */
type Source = number | 'starters';

/**
 * Asks for what the process table does not show: Docker's names, and who started root's Podman containers. A node
 * whose containers are all known is asked nothing, and a daemon that hangs holds one process and delays no other.
 */
export class RuntimeLookups {
  private readonly running = new Set<Source>();
  private readonly dueAt = new Map<Source, number>();
  private readonly retryAt = new WeakMap<RuntimeContainer, number>();

  constructor(
    private readonly link: Pick<Link, 'lookup'>,
    private readonly model: NodeModel,
    private readonly onDone: () => void,
  ) {}

  get busy(): boolean {
    return this.running.size > 0;
  }

  start(): void {
    const { runtimeContainers, receivedAt } = this.model;
    if (runtimeContainers.size === 0) return;
    const wanted = [...runtimeContainers].filter(
      (container) => isIncomplete(container) && (this.retryAt.get(container) ?? 0) <= receivedAt,
    );
    const bySource = groupBy(wanted, ({ kind, ownerUid }): Source =>
      kind === 'docker' ? (ownerUid ?? 0) : 'starters',
    );
    for (const [source, containers] of bySource) {
      if (this.running.has(source) || (this.dueAt.get(source) ?? 0) > receivedAt) continue;
      if (source === 'starters') this.askStarters(containers.slice(0, BATCH));
      else this.askDocker(source, containers.slice(0, BATCH));
    }
  }

  private askStarters(containers: RuntimeContainer[]): void {
    const pids = containers.map(({ conmon }) => conmon?.pid ?? 0);
    this.ask('starters', pids, (lines) => {
      for (const [index, container] of containers.entries()) {
        const start = `${pids[index]} `;
        container.loginUser = lines.find((line) => line.startsWith(start))?.slice(start.length) ?? null;
      }
    });
  }

  private askDocker(uid: number, containers: RuntimeContainer[]): void {
    const { model } = this;
    for (const container of containers) this.retryAt.set(container, model.receivedAt + RETRY_UNANSWERED_MS);
    // Containers can outlive their daemon, and a question to its socket would start it again.
    if (![...model.processes.values()].some((process) => process.name === 'dockerd' && process.uid === uid))
      return;
    this.ask(uid, [uid, ...containers.map(({ id }) => id)], (lines) => {
      const isRefused = lines[0] === 'refused';
      if (isRefused) {
        model.refusedDockers.add(uid);
        this.dueAt.set(uid, model.receivedAt + RETRY_REFUSED_MS);
      } else model.refusedDockers.delete(uid);
      const answers = lines.map(parseDockerLine);
      for (const container of containers)
        container.docker = answers.find((answer) => answer?.id === container.id) ?? null;
    });
  }

  private ask(source: Source, keys: readonly (number | string)[], apply: (lines: string[]) => void): void {
    const lines: string[] = [];
    this.running.add(source);
    this.dueAt.set(source, this.model.receivedAt + MIN_GAP_MS);
    this.link.lookup(source === 'starters' ? source : 'docker', keys, {
      line: (text) => lines.length < BATCH && lines.push(text),
      done: () => {
        this.running.delete(source);
        apply(lines);
        this.model.table.revision++;
        this.onDone();
      },
    });
  }
}

function isIncomplete({ kind, ownerUid, conmon, docker, loginUser }: RuntimeContainer): boolean {
  return kind === 'docker' ? !docker : ownerUid === null && conmon !== null && loginUser === undefined;
}
