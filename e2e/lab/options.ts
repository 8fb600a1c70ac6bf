import type { CgroupLayout } from './hierarchies';
import type { LabUser } from './users';

/** `setup` and `server` are bash, run as root in the node with LAB_NODE, LAB_PORT, LAB_DIR and LAB_NODE_DIR. */
export interface NodeOptions {
  /** Default: n01, n02, ... */
  name?: string;
  /** More users, or other settings for the standard ones. */
  users?: LabUser[];
  /** Lines that win over the lab's own sshd_config. */
  sshdConfig?: string[];
  /** Each is /etc/ssh/ssh_host_TYPE_key on the node, and in known_hosts. Default: ed25519. */
  hostKeyTypes?: ('ed25519' | 'ecdsa' | 'rsa')[];
  /** Runs at each boot, before the server. /etc, /usr, /var and /opt are overlays that it may change. */
  setup?: string;
  /** Runs in place of sshd. It must stay in the foreground and listen on 127.0.0.1:$LAB_PORT. */
  server?: string;
  /** What is mounted under /sys/fs/cgroup. Default: hybrid, which is all that the machine has. */
  cgroups?: CgroupLayout;
  /** Folders that the node sees, read-only, although they are under /tmp, /home or /root. */
  share?: string[];
}

/** Node options given here hold for each node that does not set them itself. */
export interface LabOptions extends Omit<NodeOptions, 'name'> {
  /** Default: 1. */
  nodes?: number | NodeOptions[];
  /** The user in the lab's ssh_config. Default: admin. */
  login?: string;
}
