import { once } from 'node:events';
import type { Command } from 'commander';
import type { Engine, EngineOptions, ServiceEvent } from '../../main/engine/engine-api';
import { formatDateTime } from '../../shared/format';
import { numberBetween } from './option-parsers';
import { print } from './output';
import { startEngine } from './start-engine';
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

function lineOf({ time, event, cluster, message }: ServiceEvent, isSeveral: boolean): string {
  return `${formatDateTime(Date.parse(time))}  ${event.padEnd(9)}  ${isSeveral ? `${cluster}: ` : ''}${message}`;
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
  const { readOnly } = options;
  const { engine, home } = await startEngine({
    lifetime: 'standing',
    readOnly,
    fixedCluster: true,
    ask: extras.ask,
  });
  try {
    await engine.open(spec);
    const stopping = untilAskedToStop();
    process.on('SIGHUP', () => void engine.reloadPolicies());
    const isSeveral = options.allClusters === true;
    engine.events.on('event', (event) =>
      print(options.json ? JSON.stringify(event) : lineOf(event, isSeveral)),
    );
    engine.announceStart();
    const stopAttending = await extras.attend?.(engine, home);
    engine.announceStop(`Stopping on ${await stopping}`);
    await stopAttending?.();
  } finally {
    await engine.close();
  }
}
