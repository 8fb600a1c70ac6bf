import { foldHostList } from '../../../shared/hosts/hostlist';
import type { Clock } from '../../base/clock';
import type { Fleet } from '../../fleet/fleet';

const PATIENCE_MS = 30_000;
const MAX_LISTED = 200;

/** Automatic action waits for the fleet, so that the breaker has seen it whole; but not for a node that never comes. */
export class StartUp {
  private isOver = false;
  private progress = { connecting: Infinity, at: 0 };

  constructor(
    private readonly fleet: Fleet,
    private readonly clock: Clock,
  ) {
    void fleet.settle().then(() => (this.isOver = true));
  }

  /** Null once it waits no more. */
  waitingFor(): string | null {
    if (this.isOver) return null;
    const names = [...this.fleet.nodes.values()].flatMap(({ state, host }) =>
      state === 'connecting' ? [host.name] : [],
    );
    if (names.length < this.progress.connecting)
      this.progress = { connecting: names.length, at: this.clock.monotonic() };
    this.isOver = this.clock.monotonic() - this.progress.at > PATIENCE_MS;
    if (this.isOver) return null;
    return names.length === 0
      ? 'the first verdicts'
      : `${foldHostList(names).slice(0, MAX_LISTED)} to connect`;
  }
}
