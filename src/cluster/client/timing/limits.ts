/** Times are in milliseconds. */
export const LIMITS = {
  /** Concurrent requests. Log reads have as many slots of their own, so a dead node's logs hold up nothing else. */
  inFlight: 8,
  pageSize: 500,
  answerMiB: 256,
  /** After this much silence the server is probed. Twice this plus `probe` keeps giving up under 15 s. */
  slow: 2000,
  probe: 7000,
  /** After this much silence from a server that passes the probe, a request is sent again with twice the time. */
  silence: 10_000,
  /** For a whole answer, even one that keeps trickling in. */
  answer: 120_000,
  /** The most that one request waits out in Retry-After pauses. */
  retryAfter: 10_000,
  /** The server ends a watch after this. */
  watch: 300_000,
  /**
   * While a watch or a followed log waits, the server is probed after this long without any answer. It stands in for
   * kubectl's HTTP/2 pings: a tunnel or a load balancer answers TCP keep-alives even when nothing is behind it.
   */
  ping: 35_000,
  /** A watch or a followed log that is quiet for this long is opened again. Most watches get a bookmark each minute. */
  quiet: 70_000,
  plugin: 30_000,
  pluginAtTerminal: 180_000,
};

export type Limits = Readonly<typeof LIMITS>;
