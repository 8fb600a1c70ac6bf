export { cached } from './cache';
export { condaEnvironment } from './conda';
export { describeReal } from './describe-real';
