import {
  ChartLine,
  FolderClock,
  Gauge,
  Gavel,
  History,
  LayoutGrid,
  ListChecks,
  type LucideIcon,
  Mail,
  OctagonAlert,
  ScrollText,
  Search,
  Server,
  ShieldCheck,
  Stethoscope,
  UserRound,
  Users,
} from 'lucide-react';
import type { ComponentType } from 'react';
import type { Session } from '../../shared/contract/session';
import { AuditScreen } from '../features/audit/audit-screen';
import { ClustersScreen } from '../features/clusters/clusters-screen';
import { DashboardScreen } from '../features/dashboard/dashboard-screen';
import { DoctorScreen } from '../features/doctor/doctor-screen';
import { EnforcementScreen } from '../features/enforcement/enforcement-screen';
import { HistoryScreen } from '../features/history/history-screen';
import { InboxScreen } from '../features/inbox/inbox-screen';
import { JobsScreen } from '../features/jobs/jobs-screen';
import { LeftoversScreen } from '../features/leftovers/leftovers-screen';
import { LimitsScreen } from '../features/limits/limits-screen';
import { NodesScreen } from '../features/nodes/nodes-screen';
import { NoticesScreen } from '../features/notices/notices-screen';
import { OverviewScreen } from '../features/overview/overview-screen';
import { OwnScreen } from '../features/own/own-screen';
import { PolicyScreen } from '../features/policy-screen/policy-screen';
import { SearchScreen } from '../features/search/search-screen';
import { UsersScreen } from '../features/users/users-screen';
import type { ScreenProps } from '../state/navigation';
import type { ScreenId } from '../state/place';

interface Screen {
  id: ScreenId;
  title: string;
  section: 'Watch' | 'Analyse' | 'Operate';
  icon: LucideIcon;
  /** Typed after `g` to go there. */
  key: string;
  component: ComponentType<ScreenProps>;
  /** Without this, it asks which cluster. */
  forAllClusters?: ComponentType<ScreenProps>;
  /** Without this, everyone is offered it. */
  isFor?: (session: Session) => boolean;
  /** Whether it follows the time cursor. Without this, it is always live. */
  showsPast?: (subject: string | null) => boolean;
}

/** In the order of the sidebar. A screen listed here also gets its keys, its help and its palette entry. */
export const SCREENS: readonly Screen[] = [
  {
    id: 'overview',
    title: 'Overview',
    section: 'Watch',
    icon: LayoutGrid,
    key: 'o',
    component: OverviewScreen,
    forAllClusters: ClustersScreen,
    showsPast: () => true,
  },
  {
    id: 'rogues',
    title: 'Rogues',
    section: 'Watch',
    icon: OctagonAlert,
    key: 'r',
    component: InboxScreen,
    forAllClusters: InboxScreen,
  },
  {
    id: 'nodes',
    title: 'Nodes',
    section: 'Watch',
    icon: Server,
    key: 'n',
    component: NodesScreen,
    showsPast: (subject) => subject !== null,
  },
  {
    id: 'search',
    title: 'Search',
    section: 'Watch',
    icon: Search,
    key: 's',
    component: SearchScreen,
    forAllClusters: SearchScreen,
  },
  {
    id: 'own',
    title: 'Your processes',
    section: 'Watch',
    icon: UserRound,
    key: 'y',
    component: OwnScreen,
    forAllClusters: OwnScreen,
    isFor: ({ access }) => Boolean(access?.ownOn.length),
  },
  {
    id: 'dashboard',
    title: 'Dashboard',
    section: 'Analyse',
    icon: ChartLine,
    key: 'd',
    component: DashboardScreen,
    showsPast: () => true,
  },
  { id: 'jobs', title: 'Jobs', section: 'Analyse', icon: ListChecks, key: 'j', component: JobsScreen },
  { id: 'users', title: 'Users', section: 'Analyse', icon: Users, key: 'u', component: UsersScreen },
  {
    id: 'leftovers',
    title: 'Leftovers',
    section: 'Analyse',
    icon: FolderClock,
    key: 'l',
    component: LeftoversScreen,
    forAllClusters: LeftoversScreen,
  },
  { id: 'history', title: 'History', section: 'Analyse', icon: History, key: 'h', component: HistoryScreen },
  { id: 'policy', title: 'Policy', section: 'Operate', icon: ShieldCheck, key: 'p', component: PolicyScreen },
  {
    id: 'enforcement',
    title: 'Enforcement',
    section: 'Operate',
    icon: Gavel,
    key: 'e',
    component: EnforcementScreen,
  },
  { id: 'notices', title: 'Notices', section: 'Operate', icon: Mail, key: 'm', component: NoticesScreen },
  {
    id: 'limits',
    title: 'Limits',
    section: 'Operate',
    icon: Gauge,
    key: 'i',
    component: LimitsScreen,
    forAllClusters: LimitsScreen,
  },
  { id: 'audit', title: 'Audit log', section: 'Operate', icon: ScrollText, key: 'a', component: AuditScreen },
  { id: 'doctor', title: 'Doctor', section: 'Operate', icon: Stethoscope, key: 'c', component: DoctorScreen },
];
