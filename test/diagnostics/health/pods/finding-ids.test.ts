import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reportedFindings, withStatus } from '../../../../src/diagnostics/health/pods/pod-findings';
import { flatten } from '../../../../src/diagnostics/health/symptoms';
import { scanLog } from '../../../../src/diagnostics/logs/scan';
import { refusal } from '../../../support/servers/operators';
import { pod, warning } from '../fixtures';

const PULL_FAILED = 'Failed to pull image "example.com/a:1": not found';
const PULL_FAILED_UNNAMED = 'level=error msg="sync failed: ErrImagePull"';
const TOO_LONG = 'x'.repeat(70_000);
const LINES = [
  PULL_FAILED,
  PULL_FAILED_UNNAMED,
  TOO_LONG,
  'panic: assignment to entry in nil map',
  'Back-off restarting failed container main',
  '0/3 nodes are available: 3 Insufficient cpu.',
  refusal('ops/a', 'list', 'secrets'),
  'E0102 03:04:06.000000 1 main.go:9] timed out waiting for cache to be synced',
];
const STATES = [
  { running: {} },
  { waiting: { reason: 'CrashLoopBackOff' }, lastExit: { code: 2 } },
  { waiting: { reason: 'ImagePullBackOff' } },
  { waiting: { reason: 'CreateContainerConfigError' }, lastExit: { code: 2 } },
];

/** `logs` has the text of each container's log. */
function findingsInRow(logs, events = [], state: object = STATES[0]) {
  const containers = Object.keys(logs).map((name) => ({ name, image: 'example.com/a:1', restarts: 1, ...state }));
  const subject = pod('a', { containers });
  const inLog = (log) => (finding) => ({ ...finding, log, symptoms: finding.symptoms?.map(inLog(log)) });
  const scanned = containers.flatMap(({ name }) =>
    scanLog(logs[name]).map(inLog({ container: name, previous: false })),
  );
  const warnings = events.map((message) => warning({}, { reason: 'SyncFailed', message }));
  return flatten(withStatus(subject, reportedFindings(subject, scanned, warnings), warnings, 0));
}

const idsIn = (text) => flatten(scanLog(text)).map(({ id }) => id);

test('a logged finding keeps its id when an event names its subject', () => {
  expect(findingsInRow({ main: PULL_FAILED_UNNAMED }, [PULL_FAILED])).toMatchObject([
    { id: idsIn(PULL_FAILED_UNNAMED)[0], log: { container: 'main' }, history: { count: 2 } },
  ]);
});

test('ids stay distinct when an event names the subject of only one of two like entries', () => {
  const about = (pod) => `${PULL_FAILED_UNNAMED} pod="shop/${pod}"`;
  const findings = findingsInRow({ main: about('web'), proxy: about('db') }, [`${PULL_FAILED} pod="shop/web"`]);
  expect(new Set(findings.map(({ id }) => id)).size).toBe(2);
});

test('an overlong line in two logs is one finding', () => {
  expect(findingsInRow({ main: TOO_LONG, proxy: TOO_LONG })).toMatchObject([{ code: 'limit-exceeded' }]);
});

test("a pod's findings have distinct ids, and each logged one has the id that its log gives it", () => {
  const lines = fc.shuffledSubarray(LINES);
  const text = lines.map((each) => each.join('\n'));
  const property = fc.property(
    fc.record({ main: text, proxy: text }),
    lines,
    fc.constantFrom(...STATES),
    (logs, events, state) => {
      const findings = findingsInRow(logs, events, state);
      expect(new Set(findings.map(({ id }) => id)).size).toBe(findings.length);
      for (const { id, log } of findings) if (log) expect(idsIn(logs[log.container])).toContain(id);
    },
  );
  fc.assert(property);
});
