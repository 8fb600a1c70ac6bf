/** Stands for the v2 hierarchy where v1 would name a controller. */
export const UNIFIED = '';

/** /proc/PID/cgroup, as a path for each controller. The path is all after the second colon. */
export function parseCgroupFile(text: string): Map<string, string> {
  const paths = new Map<string, string>();
  for (const line of text.split('\n')) {
    const [, controllers, path] = /^\d+:([^:]*):(\/.*)$/s.exec(line) ?? [];
    if (controllers === undefined || path === undefined) continue;
    for (const controller of controllers.split(',')) paths.set(controller, path);
  }
  return paths;
}
