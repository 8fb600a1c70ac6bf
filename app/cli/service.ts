import { once } from 'node:events';
import type { Command } from 'commander';
import type { ServiceEvent } from '../../main/act/enforce/events';
import type { Engine, EngineOptions } from '../../main/engine/engine-api';
import type { Notice } from '../../shared/contract/session';
import { formatDateTime, plural } from '../../shared/format';
import { numberBetween } from './option-parsers';
import { print } from './output';
import { addTargetOptions, clusterRequestOf, type TargetOptions } from './targets';
import { askOnTerminal } from './terminal';

export interface WatchOptions extends TargetOptions {
  interval?: number;
  json?: true;
}

export interface ServiceExtras extends Pick<EngineOptions, 'ask'> {
  /** Starts something beside the engine, once the cluster is open, and gives what stops it. */
  attend?(engine: Engine, home: string): Promise<() => Promise<void>>;
}

export function addWatchOptions(command: Command): Command {
  return addTargetOptions(command)
    .option('--interval <seconds>', 'the time between samples (default: 2)', numberBetween(0.2, 3600))
    .option('--json', 'print each event as one line of JSON');
}

function lineOf({ time, event, message }: ServiceEvent): string {
  return `${formatDateTime(Date.parse(time))}  ${event.padEnd(9)}  ${message}`;
}

/** A second signal finds no listener, and so ends the process at once. */
async function untilAskedToStop(): Promise<string> {
  const heard = new AbortController();
  const signals = ['SIGINT', 'SIGTERM'].map((name) => once(process, name, heard).then(() => name));
  return Promise.any(signals).finally(() => heard.abort());
}

/** Runs a standing engine and prints its events until INT or TERM. HUP reads the policy again. */
export async function runService(
  options: WatchOptions,
  extras: ServiceExtras = { ask: askOnTerminal },
): Promise<void> {
  const spec = { ...clusterRequestOf(options), intervalSeconds: options.interval };
  const [{ createEngine }, { defaultHome }, { enforcerOf }] = await Promise.all([
    import('../../main/engine/engine'),
    import('../../main/config/site/home'),
    import('../../main/act/enforce/enforcer'),
  ]);
  const home = defaultHome();
  const { readOnly } = options;
  const engine = createEngine({ home, lifetime: 'standing', readOnly, fixedCluster: true, ask: extras.ask });
  const early: Notice[] = [];
  let onNotice = (notice: Notice): void => void early.push(notice);
  engine.events.on('notice', (notice) => onNotice(notice));
  try {
    const context = await engine.open(spec);
    const { fleet, cluster } = context;
    const enforcer = enforcerOf(context);
    const stopping = untilAskedToStop();
    process.on('SIGHUP', () => void cluster.reloadPolicy());
    enforcer.actions.events.on('event', (event) =>
      print(options.json ? JSON.stringify(event) : lineOf(event)),
    );

    const mode = readOnly ? 'none, as it is read-only' : enforcer.actions.mode;
    const nodes = fleet.nodes.size;
    const message = `Watching ${plural(nodes, 'node')} of ${cluster.name}; automatic action: ${mode}`;
    enforcer.observe({ event: 'started', message, nodes });
    onNotice = (notice) => enforcer.observe({ event: 'problem', ...notice });
    early.forEach(onNotice);

    const stopAttending = await extras.attend?.(engine, home);
    enforcer.observe({ event: 'stopped', message: `Stopping on ${await stopping}` });
    await stopAttending?.();
  } finally {
    await engine.close();
  }
}
