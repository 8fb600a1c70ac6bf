import type { AdapterSettings } from '../../config/policy/scheduler-settings';
import { ago } from '../../rules/testing/scene';
import type { Adapter } from '../adapter';
import type { SchedulerEvidence } from '../evidence';
import { SchedulerWatch } from '../scheduler-watch';
import { aLiveNode, connectLocally, optionsFor } from './fixtures';

/** What the rules are told about a host, when the adapter answered two seconds before the present of a scene. */
export async function evidenceFrom(
  adapter: Adapter,
  settings: AdapterSettings,
  host: string,
): Promise<SchedulerEvidence> {
  const node = { ...aLiveNode(host), connection: await connectLocally() };
  const clock = { now: () => Date.now(), monotonic: () => ago(2) };
  const watch = new SchedulerWatch(adapter, settings, optionsFor([node], { clock }), new Map());
  await watch.askNow();
  watch.close();
  return { mode: 'asking', answers: [watch.allocationsOn(host)] };
}
