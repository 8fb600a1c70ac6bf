import type { ServiceEvent } from '../../../../main/act/enforce/events';
import { waitFor, type LabNode } from '../../../lab';
import type { Site } from './site';
import type { WatchHost } from './watch-host';

const PATIENCE_MS = 100_000;

export function isAboutDisk({ event, message }: ServiceEvent): boolean {
  return (
    event === 'problem' && /^(Nothing can be reaped|Automatic action is held up).*(full|I\/O)/.test(message)
  );
}

/** Each fault lasts until the watch has shown that it met it. */
export function faultsOf(site: Site, host: WatchHost, pick: <Item>(items: readonly Item[]) => Item) {
  /** Does the deed, and waits for an event that it causes. */
  async function causing(what: string, fits: (event: ServiceEvent) => boolean, deed: () => unknown) {
    const from = host.events.length;
    await deed();
    await waitFor(what, () => host.events.slice(from).some(fits), PATIENCE_MS);
  }
  const backOn = (node: LabNode) => (event: ServiceEvent) =>
    event.event === 'node' && event.host === node.name && event.state === 'live';

  /** Resolves between a rogue's TERM and its KILL. */
  async function inMidReap(node: LabNode) {
    const id = await site.plant(node, 'stubborn');
    await waitFor(
      'TERM',
      () => site.signals().some((each) => each.id === id && each.signal === 'TERM'),
      PATIENCE_MS,
    );
  }

  let clockOffset = 0;
  return {
    async 'dropped links'() {
      const node = pick(site.nodes);
      await inMidReap(node);
      await causing('a new link', backOn(node), () => node.dropLinks());
    },
    async 'node restarts'() {
      const node = pick(site.nodes.slice(1));
      await inMidReap(node);
      await causing('a new boot', backOn(node), () => site.restart(node));
    },
    async 'scheduler outages'() {
      // Only a change is announced, and an earlier fault may have left Slurm out of reach already.
      const answers = () =>
        host.events.flatMap((each) => (each.event === 'scheduler' ? [each.state] : [])).at(-1) === 'complete';
      await waitFor('Slurm to answer', answers, PATIENCE_MS);
      await site.lab.stopController();
      await site.plant(pick(site.nodes), 'tree');
      await waitFor('Slurm to fail', () => !answers(), PATIENCE_MS);
      await site.lab.startController();
      await waitFor('Slurm to answer again', answers, PATIENCE_MS);
    },
    async 'clock jumps'() {
      await inMidReap(pick(site.nodes));
      clockOffset += pick([-86_400, -3600, 3600, 86_400]);
      const isShifted = ({ time }: ServiceEvent) =>
        Math.abs(Date.parse(time) - Date.now() - clockOffset * 1000) < 600_000;
      await causing('the new time', isShifted, () => host.setClock(clockOffset));
    },
    async 'full disks'() {
      await inMidReap(pick(site.nodes));
      const from = host.events.length;
      host.fillDisk();
      // SQLite may have room left in its own files, so rogues come until a write fails. A problem that still
      // stands from the last time is not announced again, and shows only as a rogue that stays.
      for (let isHeldUp = false; !isHeldUp;) {
        const id = await site.plant(pick(site.nodes), 'tree');
        const hasFailed = () => host.events.slice(from).some(isAboutDisk);
        const isOver = () =>
          hasFailed() || host.events.some((each) => each.event === 'cleared' && each.id === id);
        isHeldUp = await waitFor('a reap or a failure', isOver, 15_000).then(hasFailed, () => true);
      }
      host.freeDisk();
    },
    async 'watch kills'() {
      await inMidReap(pick(site.nodes));
      await host.stop('SIGKILL');
      await host.start();
    },
  };
}
