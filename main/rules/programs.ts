import type { Process } from '../node/model/snapshot';

const SHELLS = /^(?:sh|ash|bash|dash|ksh(?:93)?|mksh|zsh|csh|tcsh|fish)$/;
const NODE_MANAGER =
  / (?:-Dproc_nodemanager|org\.apache\.hadoop\.yarn\.server\.nodemanager\.NodeManager)(?: |$)/;

/** The executable without its folder, the dash of a login shell, or the rest of a title such as "sshd: u2001@pts/0". */
export function programOf({ executable, name }: Process): string {
  if (executable === null || executable === '') return name;
  const [path = ''] = executable.split(/:(?: |$)/, 1);
  return path.slice(path.lastIndexOf('/') + 1).replace(/^-/, '') || name;
}

export function isShell(process: Process): boolean {
  return SHELLS.test(programOf(process));
}

export function isJava({ executable, name }: Process): boolean {
  return (executable ?? name).endsWith('java');
}

export function isNodeManager({ name, args }: Process): boolean {
  return name === 'java' && NODE_MANAGER.test(args ?? '');
}
