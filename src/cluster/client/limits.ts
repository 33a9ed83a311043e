/** docs/troubleshooting.md lists these. Times are in milliseconds. */
export const LIMITS = {
  /** Requests at once, and as many log reads again: a dead node's logs must not hold up the rest. */
  inFlight: 8,
  pageSize: 500,
  answerMiB: 256,
  /** A request this quiet makes us probe the server. Twice this and the probe's limit stay under 15 s. */
  slow: 2000,
  probe: 7000,
  /** A request this quiet, on a server that works, is sent again with twice the time. */
  silence: 10_000,
  /** For an answer that keeps trickling in. */
  answer: 120_000,
  /** The most that one request waits out in Retry-After pauses. */
  retryAfter: 10_000,
  /** The server ends a watch after this, so a watch or a followed log that is quiet for longer is taken for dead. */
  watch: 300_000,
  plugin: 30_000,
  pluginAtTerminal: 180_000,
};

export type Limits = Readonly<typeof LIMITS>;
