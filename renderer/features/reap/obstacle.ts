import type { NodeSummary } from '../../../shared/node';
import { NOTHING_TO_SIGNAL } from '../../../shared/short-lived';
import { READ_ONLY, refusalNow } from '../../client/use-role';

const OBSTACLES = {
  'Read-only': READ_ONLY,
  Stale: 'This is the last known state. Nothing is reaped until the node is live again.',
  'View-only':
    'The login may not signal other users’ processes here. It needs sudo for kill; the doctor shows the rule.',
  'No process': `${NOTHING_TO_SIGNAL}.`,
};

/** What stands in the way of a reap. It is shown in place of the button, so it is known before any click. */
export type Obstacle = keyof typeof OBSTACLES;

export function explainObstacle(obstacle: Obstacle, cluster?: string): string {
  return (obstacle === 'Read-only' && refusalNow('reap.run', cluster)) || OBSTACLES[obstacle];
}

export function obstacleOf({
  readOnly,
  stale,
  viewOnly,
  cluster,
}: {
  readOnly: boolean;
  stale: boolean;
  viewOnly: boolean;
  /** A row's, where several are on show. The role may differ between them. */
  cluster?: string;
}): Obstacle | null {
  if (readOnly || refusalNow('reap.run', cluster)) return 'Read-only';
  if (stale) return 'Stale';
  return viewOnly ? 'View-only' : null;
}

export function obstacleOnNode(
  node: NodeSummary | undefined,
  view: { readOnly: boolean; stale: boolean },
): Obstacle | null {
  return obstacleOf({
    readOnly: view.readOnly,
    stale: view.stale || node?.state !== 'live',
    viewOnly: node?.privilege === 'none',
    cluster: node?.cluster,
  });
}
