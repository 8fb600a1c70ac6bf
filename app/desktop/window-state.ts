import { readFileSync } from 'node:fs';
import type { Rectangle } from 'electron';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';

const stateSchema = z.object({
  version: z.literal(1),
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int().positive(), height: z.int().positive() }),
  maximized: z.boolean(),
});

interface WindowState {
  bounds: Partial<Rectangle>;
  maximized: boolean;
}

const FIRST_STATE: WindowState = { bounds: { width: 1280, height: 820 }, maximized: false };

function overlaps(a: Rectangle, b: Rectangle): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** A missing or damaged file costs only the window's place. So does a display that has been unplugged. */
export function readWindowState(file: string, displays: readonly Rectangle[]): WindowState {
  try {
    const { bounds, maximized } = stateSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    const visible = displays.some((display) => overlaps(display, bounds));
    return { bounds: visible ? bounds : FIRST_STATE.bounds, maximized };
  } catch {
    return FIRST_STATE;
  }
}

export function writeWindowState(file: string, state: WindowState): void {
  try {
    writeFileAtomic.sync(file, JSON.stringify({ version: 1, ...state }));
  } catch {
    // A full disk must not keep the window from closing.
  }
}
