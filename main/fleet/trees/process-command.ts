import { MASK } from '../../../shared/secrets';
import type { Masker } from '../../config/policy/secret-patterns';
import type { Process } from '../../node/model/snapshot';
import { isJava, isShell, programOf } from '../../rules/programs';

const MAX_LENGTH = 100;
const INTERPRETERS = /^(?:python|pypy|perl|ruby|node|julia|Rscript|php|lua|octave)[\d.]*$/;
/** Java's options whose value is the next word. */
const JAVA_OPTIONS = new Set([
  '-cp',
  '-classpath',
  '--class-path',
  '-p',
  '--module-path',
  '--add-opens',
  '--add-modules',
]);

function scriptOf(process: Process, program: string, mask: Masker): string | undefined {
  const java = isJava(process);
  if (!java && !INTERPRETERS.test(program) && !isShell(process)) return undefined;
  const words = mask((process.args ?? '').slice(process.executable?.length)).split(' ');
  for (const [index, word] of words.entries()) {
    // What follows is a program's text, not its name.
    if (!java && /^-[a-z]*[ce]$/.test(word) && (word !== '-e' || !isShell(process))) return undefined;
    if (word !== '' && word !== MASK && !word.startsWith('-') && !JAVA_OPTIONS.has(words[index - 1] ?? '')) {
      return word.slice(word.lastIndexOf('/') + 1);
    }
  }
  return undefined;
}

/** What like processes have in common: the program, with its script or class. "python train.py" */
export function commandOf(process: Process, mask: Masker): string {
  // A process may have put its whole title where its executable was.
  const program = mask(programOf(process));
  const script = scriptOf(process, program, mask);
  return (script ? `${program} ${script}` : program).slice(0, MAX_LENGTH);
}
