import { reservePort } from '../../lab';

export type Properties = Record<string, string | number | boolean>;

export interface Setup {
  scheduler: 'capacity' | 'fair';
  /** SPNEGO, and ACLs under which an application shows only to its owner and to Hadoop's account. */
  secured?: boolean;
  /** These win over the lab's own in yarn-site.xml. */
  properties?: Properties;
}

/** The node of each ResourceManager. */
export const MANAGERS = { rm1: 'head1', rm2: 'head2' };
export type ManagerId = keyof typeof MANAGERS;
export const WORKERS = ['n01', 'n02'];
/** The capacity scheduler of Hadoop 3.3 takes no path, and the fair one needs it. */
export const PHYSICS = { capacity: 'physics', fair: 'root.science.physics' };
export const KEYTAB = '/etc/http.keytab';

const SCHEDULERS = {
  capacity: 'org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler',
  fair: 'org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler',
};

/** Hadoop's defaults listen on every interface, and on ports that two labs would share. */
export async function reserveAddresses(host: string, keys: string[]): Promise<Record<string, string>> {
  return Object.fromEntries(
    await Promise.all(keys.map(async (key) => [key, `${host}:${await reservePort()}`] as const)),
  );
}

export function managerAddressKeys(id: string): string[] {
  return ['', 'scheduler.', 'resource-tracker.', 'admin.', 'webapp.'].map(
    (service) => `yarn.resourcemanager.${service}address.${id}`,
  );
}

export const WORKER_ADDRESS_KEYS = ['', 'localizer.', 'webapp.'].map(
  (service) => `yarn.nodemanager.${service}address`,
);

function toXml(properties: Properties): string {
  const entries = Object.entries(properties).map(
    ([name, value]) => `  <property><name>${name}</name><value>${value}</value></property>\n`,
  );
  return `<?xml version="1.0"?>\n<configuration>\n${entries.join('')}</configuration>\n`;
}

/** Under either scheduler, `physics` runs one application at a time. */
const CAPACITY_QUEUES = Object.fromEntries(
  Object.entries({
    'maximum-am-resource-percent': 1,
    'root.queues': 'default,science',
    'root.acl_administer_queue': ' ',
    'root.default.capacity': 25,
    'root.default.user-limit-factor': 4,
    'root.science.capacity': 75,
    'root.science.queues': 'physics,biology',
    'root.science.physics.capacity': 50,
    'root.science.physics.maximum-capacity': 50,
    'root.science.physics.maximum-am-resource-percent': 0.01,
    'root.science.biology.capacity': 50,
  }).map(([name, value]) => [`yarn.scheduler.capacity.${name}`, value]),
);

const FAIR_QUEUES = `<?xml version="1.0"?>
<allocations>
  <queueMaxAMShareDefault>-1</queueMaxAMShareDefault>
  <queue name="root">
    <aclAdministerApps> </aclAdministerApps>
    <queue name="default"/>
    <queue name="science">
      <weight>3</weight>
      <queue name="physics">
        <minResources>1024 mb, 2 vcores</minResources>
        <maxResources>4096 mb, 6 vcores</maxResources>
        <maxRunningApps>1</maxRunningApps>
      </queue>
      <queue name="biology"/>
    </queue>
  </queue>
</allocations>
`;

const LOGGING = `log4j.rootLogger=INFO,console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{1}: %m%n
`;

interface Site {
  account: string;
  /** Both ResourceManagers see it. */
  stateFolder: string;
  addresses: Properties;
}

/** The files of the configuration folder, by name. */
export function configurationFiles(
  { account, stateFolder, addresses }: Site,
  { scheduler, secured = false, properties }: Setup,
): Record<string, string> {
  const spnego = {
    'hadoop.http.filter.initializers': 'org.apache.hadoop.security.AuthenticationFilterInitializer',
    'hadoop.http.authentication.type': 'kerberos',
    'hadoop.http.authentication.kerberos.principal': '*',
    'hadoop.http.authentication.kerberos.keytab': KEYTAB,
  };
  return {
    'log4j.properties': LOGGING,
    'capacity-scheduler.xml': toXml(CAPACITY_QUEUES),
    'fair-scheduler.xml': FAIR_QUEUES,
    'core-site.xml': toXml({
      'hadoop.tmp.dir': '/tmp/hadoop',
      ...(secured ? spnego : {}),
    }),
    'yarn-site.xml': toXml({
      ...addresses,
      'yarn.resourcemanager.bind-host': '127.0.0.1',
      'yarn.nodemanager.bind-host': '127.0.0.1',
      'yarn.resourcemanager.cluster-id': 'lab',
      'yarn.resourcemanager.ha.enabled': true,
      'yarn.resourcemanager.ha.rm-ids': Object.keys(MANAGERS).join(','),
      'yarn.resourcemanager.ha.automatic-failover.enabled': false,
      'yarn.resourcemanager.recovery.enabled': true,
      'yarn.resourcemanager.fs.state-store.uri': `file://${stateFolder}`,
      'yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms': 0,
      'yarn.resourcemanager.connect.retry-interval.ms': 500,
      'yarn.resourcemanager.nodemanagers.heartbeat-interval-ms': 250,
      'yarn.resourcemanager.scheduler.class': SCHEDULERS[scheduler],
      'yarn.scheduler.fair.user-as-default-queue': false,
      'yarn.scheduler.minimum-allocation-mb': 256,
      'yarn.scheduler.maximum-allocation-mb': 2048,
      'yarn.resource-types.memory-mb.increment-allocation': 256,
      'yarn.nodemanager.resource.memory-mb': 4096,
      'yarn.nodemanager.resource.cpu-vcores': 8,
      'yarn.nodemanager.vmem-check-enabled': false,
      'yarn.nodemanager.pmem-check-enabled': false,
      'yarn.nodemanager.log-dirs': '/tmp/hadoop/userlogs',
      'yarn.acl.enable': secured,
      'yarn.admin.acl': secured ? account : '*',
      ...properties,
    }),
  };
}
