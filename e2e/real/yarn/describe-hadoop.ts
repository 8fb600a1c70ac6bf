import { afterAll, beforeAll, describe } from 'vitest';
import { describeReal } from '../support';
import { type ClusterOptions, YarnCluster } from './cluster';
import { testOpenCluster } from './open-cluster';
import { testSecuredCluster } from './secured-cluster';

const PROGRAMS = ['/usr/bin/java', 'javac', 'mvn', 'curl', 'kinit', '/usr/sbin/krb5kdc'];

/** One cluster serves all tests, in their order: first open, then secured and with the other scheduler. */
export function describeHadoop(options: ClusterOptions): void {
  const { version, account, scheduler: first } = options;
  const second = first === 'fair' ? 'capacity' : 'fair';
  describeReal(`Hadoop ${version}, run as ${account.name}`, { lab: true, programs: PROGRAMS }, () => {
    let cluster: YarnCluster;
    beforeAll(async () => {
      cluster = await YarnCluster.start(options);
    });
    afterAll(() => cluster?.lab.close());

    describe(`with the ${first} scheduler`, () => testOpenCluster(() => cluster, first));
    describe(`with SPNEGO, ACLs and the ${second} scheduler`, () =>
      testSecuredCluster(() => cluster, second));
  });
}
