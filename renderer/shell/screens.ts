import { Gavel, type LucideIcon, OctagonAlert, ScrollText, Search, Server, Stethoscope } from 'lucide-react';
import type { ComponentType } from 'react';
import { AuditScreen } from '../features/audit/audit-screen';
import { DoctorScreen } from '../features/doctor/doctor-screen';
import { EnforcementScreen } from '../features/enforcement/enforcement-screen';
import { InboxScreen } from '../features/inbox/inbox-screen';
import { NodesScreen } from '../features/nodes/nodes-screen';
import { SearchScreen } from '../features/search/search-screen';
import type { ScreenId, ScreenProps } from '../state/navigation';

export interface Screen {
  id: ScreenId;
  title: string;
  section: 'Watch' | 'Analyse' | 'Operate';
  icon: LucideIcon;
  /** Typed after `g` to go there. */
  key: string;
  component: ComponentType<ScreenProps>;
  /** Whether it follows the time cursor. Without this, it is always live. */
  showsPast?: (subject: string | null) => boolean;
}

/** In the order of the sidebar. A screen listed here also gets its keys, its help and its palette entry. */
export const SCREENS: readonly Screen[] = [
  { id: 'rogues', title: 'Rogues', section: 'Watch', icon: OctagonAlert, key: 'r', component: InboxScreen },
  { id: 'nodes', title: 'Nodes', section: 'Watch', icon: Server, key: 'n', component: NodesScreen },
  { id: 'search', title: 'Search', section: 'Watch', icon: Search, key: 's', component: SearchScreen },
  {
    id: 'enforcement',
    title: 'Enforcement',
    section: 'Operate',
    icon: Gavel,
    key: 'e',
    component: EnforcementScreen,
  },
  { id: 'audit', title: 'Audit log', section: 'Operate', icon: ScrollText, key: 'a', component: AuditScreen },
  { id: 'doctor', title: 'Doctor', section: 'Operate', icon: Stethoscope, key: 'c', component: DoctorScreen },
];
