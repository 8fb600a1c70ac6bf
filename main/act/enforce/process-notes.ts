import type { FleetNode } from '../../fleet/fleet';
import { processOn } from '../../fleet/judged-node';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';

/** Something to remember about a process from one published frame to the next, for as long as its node shows it. */
export class ProcessNotes<Value> {
  private readonly byNode = new WeakMap<
    FleetNode,
    { seen: NodeSnapshot | null; notes: Map<string, Value> }
  >();

  get(node: FleetNode, process: Process): Value | undefined {
    return this.on(node).get(node.idOf(process));
  }

  set(node: FleetNode, process: Process, value: Value): void {
    this.on(node).set(node.idOf(process), value);
  }

  private on(node: FleetNode): Map<string, Value> {
    const { seen, notes } = this.byNode.get(node) ?? { seen: null, notes: new Map<string, Value>() };
    if (seen === node.snapshot && seen) return notes;
    if (node.snapshot) for (const id of notes.keys()) if (!processOn(node, id)) notes.delete(id);
    this.byNode.set(node, { seen: node.snapshot, notes });
    return notes;
  }
}
