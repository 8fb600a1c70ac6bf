import { join } from 'node:path';
import type { UsageReport } from '../../shared/contract/history';
import type { ClusterSpec } from '../../shared/contract/session';
import { messageOf } from '../../shared/errors';
import { reapsIn } from '../act/audit/audit-query';
import { sizeOf } from '../base/sqlite/database';
import { addMadeUpDays } from '../report/history/made-up-days';
import { readWaste, type Reap, withReaps } from '../report/history/read-waste';
import { HistoryFile, historyPath } from '../report/history/store/history-file';
import { DEMO_NODES } from '../simulator/layout';
import { simulatePast } from '../simulator/past';

interface Reported {
  id: string;
  name: string;
  spec?: ClusterSpec;
}

/** What `history.report` gives, for a command that connects to no node. */
export function readReport(
  home: string,
  cluster: Reported,
  { since, until }: { since: number; until: number },
  warn: (message: string) => void,
): UsageReport {
  if (cluster.spec?.targets.kind === 'demo') {
    const days = simulatePast(cluster.spec.targets.nodes ?? DEMO_NODES, Date.now());
    const file = new HistoryFile(historyPath(home, cluster.id));
    try {
      file.write((sql) => addMadeUpDays(sql, days));
    } catch (error) {
      warn(`the demo has no past: ${messageOf(error)}`);
    } finally {
      file.close();
    }
  }
  const log = join(home, 'audit.db');
  let reaps: Reap[] | null = null;
  try {
    reaps = sizeOf(log) === 0 ? [] : reapsIn(log, cluster, since, until);
  } catch (error) {
    warn(`reaps are not counted: ${messageOf(error)}`);
  }
  return withReaps(readWaste(home, cluster.id, since, until), reaps);
}
