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
import { type Colouring, describeNode, factsOf, LEGENDS, markOf, shadeOf } from './map-shades';

const TILE_FROM_PX = 104;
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
  /** The map is one stop for Tab; the arrow keys move within it. */
  tabStop: boolean;
}

function openNode(name: string): void {
  select(name);
  navigate('nodes', name);
}

function TileText({ node }: { node: MapNode }): ReactElement {
  return (
    <>
      <strong className="truncate">{node.name}</strong>
      {factsOf(node).map((fact) => (
        <span key={fact} className="truncate">
          {fact}
        </span>
      ))}
    </>
  );
}

const Cell = memo(function Cell({ node, colouring, size, tabStop }: CellProps): ReactElement {
  return (
    <button
      type="button"
      className="map-cell"
      tabIndex={tabStop ? 0 : -1}
      aria-label={`${node.name}: ${describeNode(node)}`}
      onClick={() => openNode(node.name)}
      onFocus={() => select(node.name)}
      data-node={node.name}
      data-tile={size >= TILE_FROM_PX}
      data-rogues={Boolean(node.rogues)}
      data-shade={shadeOf(node, colouring)}
    >
      {size >= TILE_FROM_PX ? <TileText node={node} /> : size >= MARKED_FROM_PX && markOf(node, colouring)}
      {size >= NAMED_FROM_PX && size < TILE_FROM_PX && <span className="truncate">{node.name}</span>}
    </button>
  );
});

interface GroupProps extends Pick<CellProps, 'colouring' | 'size'> {
  group: MapGroup;
  columns: number | undefined;
  tabStop: string | null;
}

const Group = memo(function Group({
  group: { name, nodes },
  columns,
  tabStop,
  ...look
}: GroupProps): ReactElement {
  return (
    <fieldset className="map-group" aria-label={name} style={{ '--columns': columns } as CSSProperties}>
      <span aria-hidden className="truncate" title={name} data-rogues={nodes.some(({ rogues }) => rogues)}>
        {name}
      </span>
      {nodes.map((node) => (
        <Cell key={node.name} node={node} tabStop={node.name === tabStop} {...look} />
      ))}
    </fieldset>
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
  const tabStop = nodes.find(({ name }) => name === selected) ?? groups[0]?.nodes[0];
  const tabGroup = groups.find((group) => tabStop && group.nodes.includes(tabStop));
  const described = nodes.find(({ name }) => name === (pointed ?? selected));
  useMapKeys(map);

  const sizes = layout && {
    '--cell': `${layout.cell}px`,
    '--cell-gap': `${layout.gap}px`,
    '--group-gap': `${layout.groupGap}px`,
  };
  return (
    <>
      <div
        ref={map}
        className="map grow"
        style={(sizes ?? undefined) as CSSProperties | undefined}
        onFocus={() => setPointed(null)}
        onPointerMove={(event) => setPointed(nodeUnder(event) ?? pointed)}
        onPointerLeave={() => setPointed(null)}
      >
        {layout &&
          groups.map((group, index) => (
            <Group
              key={group.name}
              group={group}
              columns={layout.columns[index]}
              tabStop={group === tabGroup ? (tabStop?.name ?? null) : null}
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
            <span className="muted">Arrow keys move; n finds rogues</span>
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
