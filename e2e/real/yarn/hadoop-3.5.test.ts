import { describeHadoop } from './describe-hadoop';

describeHadoop({
  version: '3.5.0',
  scheduler: 'capacity',
  account: { name: 'yarn', uid: 1101 },
  home: '/opt/hadoop',
});
