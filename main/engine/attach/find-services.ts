import { runScript } from '../../node/transport/run-script';
import { buildScript } from '../../node/transport/script';
import type { Connection } from '../../node/transport/transport';
import { announcementSchema, type Announcement } from './announcement';
import findServicesScript from './find-services.sh?raw';

export interface Findings {
  login: string;
  /** Some may be left from services that were killed. */
  announcements: Announcement[];
}

function parseAnnouncement(line: string): Announcement[] {
  try {
    return [announcementSchema.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}

export function parseFindings(output: string): Findings {
  const [login = '', ...lines] = output.split('\n');
  return { login, announcements: lines.flatMap(parseAnnouncement) };
}

export async function findServices(connection: Connection, home: string): Promise<Findings> {
  const script = buildScript('attach', { home }, findServicesScript);
  return parseFindings((await runScript(connection, script, { maxBytes: 1024 * 1024 })).stdout);
}
