import { describeHadoop } from './describe-hadoop';

describeHadoop({
  version: '3.3.6',
  scheduler: 'fair',
  account: { name: 'hadoop', uid: 1001 },
  home: '/opt/hadoop-3.3.6',
});
