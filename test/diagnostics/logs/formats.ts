/** How each logger prints an error. */
export const FORMATS: Record<string, (error: string) => string> = {
  klog: (error) => `E0304 10:00:01.000000       1 sync.go:41] ${error}`,
  'structured klog': (error) => `E0304 10:00:01.000000       1 sync.go:41] "Sync stopped" err=${JSON.stringify(error)}`,
  'zap JSON': (error) =>
    JSON.stringify({ level: 'error', ts: 1741082401, msg: 'Sync stopped', error }).replaceAll('<', '\\u003c'),
  'zap console': (error) => `2025-03-04T10:00:01Z\tERROR\tSync stopped\t${JSON.stringify({ error })}`,
  logfmt: (error) => `time="2025-03-04T11:00:01+01:00" level=error msg=${JSON.stringify(error)}`,
  'coloured logrus': (error) => `\x1b[31mERRO\x1b[0m[2025-03-04T10:00:01Z] ${error}`,
  Python: (error) => `[2025-03-04 10:00:01,000] kopf.objects         [ERROR   ] ${error}`,
  Java: (error) => `2025-03-04 10:00:01.000 ERROR Operator:41 - ${error}`,
  'Docker JSON': (error) =>
    JSON.stringify({
      log: `E0304 10:00:01.000000 1 a.go:1] "x" err=${JSON.stringify(error)}\n`,
      time: '2025-03-04T10:00:01Z',
    }),
};

export const PREFIXES = {
  kubelet: '2025-03-04T10:00:01.000000000Z ',
  CRI: '2025-03-04T10:00:01.000000000Z stderr F ',
  journald: 'Mar  4 10:00:01 node-1 kubelet[812]: ',
  stern: 'backup-7d9c6b5f4-x2k8p manager ',
  'stern with a namespace': 'ops backup-0 manager ',
  'kubectl --prefix': '[pod/backup-0/manager] ',
  Compose: 'backup_1  | ',
};
