import type { Fleet } from '../../fleet/fleet';
import type { Sample } from './track';

/** A host key that nobody answers keeps its node connecting for ever. */
const PATIENCE_MS = 20_000;
const SUMMED_OVER_NODES = /^(?:used|rogue|containers)/;

/** While the first nodes connect, a sum over them would climb from 0 as if the cluster had been idle. */
export class StartUp {
  private isOver = false;
  private mostMeasured = -1;
  private progressAt = 0;

  withoutPartialSums(fleet: Fleet, samples: Sample[], now: number): Sample[] {
    this.isOver ||= this.hasSettled(fleet, now);
    if (this.isOver) return samples;
    const hasReports = fleet.schedulers.views().some(({ nodes }) => nodes.length > 0);
    const isPartial = ({ kind }: Sample, name: string): boolean =>
      SUMMED_OVER_NODES.test(name) || (kind === 'cluster' && name.startsWith('total') && !hasReports);
    return samples.map((sample) => ({
      ...sample,
      figures: Object.fromEntries(
        Object.entries(sample.figures).filter(([name]) => !isPartial(sample, name)),
      ),
    }));
  }

  private hasSettled({ nodes }: Fleet, now: number): boolean {
    let [measured, awaited] = [0, 0];
    for (const { state, snapshot } of nodes.values()) {
      if (state === 'live' && snapshot?.usage.cpuPercent !== null) measured++;
      else if (state === 'live' || state === 'connecting') awaited++;
    }
    if (measured > this.mostMeasured) [this.mostMeasured, this.progressAt] = [measured, now];
    return measured > 0 && (awaited === 0 || Math.abs(now - this.progressAt) > PATIENCE_MS);
  }
}
