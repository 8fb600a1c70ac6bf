import {
  type CSSProperties,
  memo,
  type ReactElement,
  type RefObject,
  useEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import type { MapNode } from '../../../shared/contract/dashboard';
import { navigate, select, useSelection } from '../../state/navigation';
import './fleet-map.css';
import { useMapKeys } from './map-keys';
import { fitMap, type Grouping, groupNodes, type MapGroup } from './map-layout';
import { type Colouring, describeNode, LEGENDS, markOf, shadeOf } from './map-shades';

const SELECTED_ID = 'map-selection';
const NAMED_FROM_PX = 60;
const MARKED_FROM_PX = 16;

function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } | null {
  const [size, setSize] = useState<DOMRectReadOnly | null>(null);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setSize(entry?.contentRect ?? null));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, [element]);
  return size;
}

interface CellProps {
  node: MapNode;
  colouring: Colouring;
  size: number;
  selected: boolean;
}

const Cell = memo(function Cell({ node, colouring, size, selected }: CellProps): ReactElement {
  return (
    <div
      role="option"
      id={selected ? SELECTED_ID : undefined}
      className="map-cell"
      aria-label={`${node.name}: ${describeNode(node)}`}
      aria-selected={selected}
      data-node={node.name}
      data-rogues={Boolean(node.rogues)}
      data-shade={shadeOf(node, colouring)}
    >
      {size >= MARKED_FROM_PX && markOf(node, colouring)}
      {size >= NAMED_FROM_PX && <span className="truncate">{node.name}</span>}
    </div>
  );
});

interface GroupProps extends Pick<CellProps, 'colouring' | 'size'> {
  group: MapGroup;
  columns: number | undefined;
  selected: string | null;
}

const Group = memo(function Group({
  group: { name, nodes },
  columns,
  selected,
  ...look
}: GroupProps): ReactElement {
  return (
    <div
      role="group"
      className="map-group"
      aria-label={name}
      style={{ '--columns': columns } as CSSProperties}
    >
      <span aria-hidden className="truncate" title={name} data-rogues={nodes.some(({ rogues }) => rogues)}>
        {name}
      </span>
      {nodes.map((node) => (
        <Cell key={node.name} node={node} selected={node.name === selected} {...look} />
      ))}
    </div>
  );
});

function nodeUnder({ target }: { target: EventTarget }): string | null {
  return target instanceof Element
    ? (target.closest<HTMLElement>('[data-node]')?.dataset.node ?? null)
    : null;
}

interface FleetMapProps {
  nodes: readonly MapNode[];
  grouping: Grouping;
  colouring: Colouring;
}

export function FleetMap({ nodes, grouping, colouring }: FleetMapProps): ReactElement {
  const map = useRef<HTMLDivElement>(null);
  const size = useSize(map);
  const selected = useSelection();
  // A node may be drawn in several groups.
  const [preferredGroup, setPreferredGroup] = useState<string | null>(null);
  const [pointed, setPointed] = useState<string | null>(null);
  const groups = useMemo(() => groupNodes(nodes, grouping), [nodes, grouping]);
  const layout = useMemo(
    () =>
      size &&
      fitMap(
        groups.map((group) => group.nodes.length),
        size.width,
        size.height,
      ),
    [groups, size],
  );
  const holding = groups.filter((group) => group.nodes.some(({ name }) => name === selected));
  const selectedGroup = holding.find(({ name }) => name === preferredGroup) ?? holding[0];
  const described = nodes.find(({ name }) => name === (pointed ?? selected));

  function open(name: string | null): void {
    if (name === null) return;
    select(name);
    navigate('nodes', name);
  }
  useMapKeys(
    map,
    (target) => {
      select(nodeUnder({ target }));
      setPreferredGroup(target.parentElement?.ariaLabel ?? null);
      setPointed(null);
    },
    () => open(selected),
  );

  const sizes = layout && {
    '--cell': `${layout.cell}px`,
    '--cell-gap': `${layout.gap}px`,
    '--group-gap': `${layout.groupGap}px`,
  };
  return (
    <>
      <div
        ref={map}
        role="listbox"
        tabIndex={0}
        className="map grow"
        aria-label="Nodes"
        aria-activedescendant={layout && selectedGroup ? SELECTED_ID : undefined}
        style={(sizes ?? undefined) as CSSProperties | undefined}
        onPointerUp={(event) => event.button === 0 && open(nodeUnder(event))}
        onPointerMove={(event) => setPointed(nodeUnder(event) ?? pointed)}
        onPointerLeave={() => setPointed(null)}
      >
        {layout &&
          groups.map((group, index) => (
            <Group
              key={group.name}
              group={group}
              columns={layout.columns[index]}
              selected={group === selectedGroup ? selected : null}
              colouring={colouring}
              size={layout.cell}
            />
          ))}
      </div>
      <div className="map-footer small">
        <p className="truncate">
          {described ? (
            <>
              <strong>{described.name}</strong> {describeNode(described)}
            </>
          ) : (
            <span className="muted">
              Point at a node, or use the arrow keys; n finds the next one with rogues.
            </span>
          )}
        </p>
        <ul className="row muted" aria-label="Legend">
          {LEGENDS[colouring].map(([shade, label]) => (
            <li key={shade} className="row">
              <i className="map-cell" data-shade={shade} />
              {label}
            </li>
          ))}
        </ul>
      </div>
    </>
  );
}
