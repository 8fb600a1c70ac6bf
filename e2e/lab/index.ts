export type { LabCgroup } from './cgroup';
export { startLab, type Lab } from './lab';
export type { LabNode } from './node';
export type { LabOptions, NodeOptions } from './options';
export { reservePort } from './ports';
export type { LabProcess } from './processes';
export { longUserName, namelessUid } from './users';
export { waitFor } from './wait';
