import type { Gpu } from '../parse/nvidia-smi';

/** What look-ups have said of the node as a whole. Null is not known. */
export class LookupAnswers {
  gpus: readonly Gpu[] | null = null;
}
