import { sharedText } from '../../base/shared-text';
import { MAX_FACTS, MAX_FRAME_CHARS } from './limits';

export interface Frame {
  number: number;
  full: boolean;
  /** The node's own clock, in seconds. */
  uptime: number;
  lines: string[];
}

export interface FrameListener {
  /** The sampler has started, or started over. */
  ready(factLines: string[]): void;
  frame(frame: Frame): void;
}

/** Turns a collector's output lines into whole frames. It throws past a limit. */
export class FrameReader {
  /** The last thing that the login printed before the collector started, if it never did. */
  banner = '';

  private greeted = false;
  private readonly factLines: string[] = [];
  private open: Frame | null = null;
  private chars = 0;

  constructor(
    private readonly marker: string,
    private readonly listener: FrameListener,
  ) {}

  read(line: string): void {
    this.chars += line.length + 16;
    if (this.chars > MAX_FRAME_CHARS) throw new Error('the node sent a frame of more than 64 MiB');
    if (line.startsWith(this.marker)) this.control(line.split(' '));
    else if (this.open) this.open.lines.push(line);
    else if (!this.greeted) this.banner = line.trim().slice(0, 200) || this.banner;
    else if (line.startsWith('i ') && this.factLines.length < MAX_FACTS)
      this.factLines.push(sharedText(line.slice(2)));
  }

  private control([, word, number, kind, uptime]: string[]): void {
    const open = this.open;
    this.open = null;
    if (word === 'hello') [this.greeted, this.banner] = [true, ''];
    else if (word === 'ready') this.listener.ready(this.factLines);
    else if (word === 'begin' && Number.isFinite(Number(uptime))) {
      this.open = { number: Number(number), full: kind === 'full', uptime: Number(uptime), lines: [] };
    } else if (word === 'end' && open?.number === Number(number)) {
      this.chars = 0;
      this.listener.frame(open);
    }
  }
}
