import type { Process } from '../model/snapshot';

const SHELLS = /^(?:sh|ash|bash|dash|ksh(?:93)?|mksh|zsh|csh|tcsh|fish)$/;

/** The executable without its folder, and without the dash that marks a login shell. */
export function programOf({ executable, name }: Process): string {
  if (executable === null || executable === '') return name;
  return executable.slice(executable.lastIndexOf('/') + 1).replace(/^-|:$/g, '') || name;
}

export function isShell(process: Process): boolean {
  return SHELLS.test(programOf(process));
}

export function isJava({ executable, name }: Process): boolean {
  return (executable ?? name).endsWith('java');
}
