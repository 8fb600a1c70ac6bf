/** What one node may send. Past one of these it goes offline with the cause, and no other node is affected. */
export const MAX_LINE_CHARS = 256 * 1024;
export const MAX_FRAME_CHARS = 64 * 1024 * 1024;
export const MAX_PROCESSES = 100_000;
export const MAX_FACTS = 200_000;

/** Past these the node stays live: further arguments stay unread, and further containers use /proc figures. */
export const MAX_ARGS_CHARS_PER_NODE = 64 * 1024 * 1024;
export const MAX_WATCHED_CONTAINERS = 2000;
