import { describe, expect, test } from 'vitest';
import { checkPodSecurity } from '../../../../src/diagnostics/installs/pod-security/check';
import { expectFix, expectProblems, findingsOf } from '../../../support/screen';

const ENFORCE = 'pod-security.kubernetes.io/enforce';

function enforcing(level, { version = undefined, server = undefined } = {}) {
  const labels = { [ENFORCE]: level, [`${ENFORCE}-version`]: version };
  return (object) => checkPodSecurity(object, { name: 'shop', labels, source: 'prod' }, server);
}

const [baseline, restricted] = [enforcing('baseline'), enforcing('restricted')];
const messages = (rule, spec, options = {}) =>
  findingsOf(rule, {}, `kind: Pod\n${spec}`, options).map(({ message }) => message);

test('marks each forbidden value', () => {
  expectProblems(
    baseline,
    {},
    `
    kind: CronJob
    spec:
      jobTemplate:
        spec:
          template:
            spec:
              hostNetwork: true
              #            ^^^^ pod-security warning: forbids hostNetwork: true. Set it to false
              containers:
              - name: app
                securityContext:
                  capabilities:
                    add: [CHOWN, NET_ADMIN]
                    #            ^^^^^^^^^ pod-security warning: forbids adding the capability NET_ADMIN. Remove it
              volumes:
              - name: logs
                hostPath:
              # ^^^^^^^^ pod-security warning: Namespace shop (prod) enforces baseline Pod Security
                  path: /var/log`,
  );
});

test('gives a container one finding for all that it lacks, and mends the whole workload in one step', () => {
  const fix = expectFix(
    restricted,
    {},
    {
      before: `
        kind: Deployment
        spec:
          template:
            spec:
              securityContext:
                fsGroup: 2000 # the volume's group
              initContainers:
              - name: migrate
                #     ^^^^^^^ pod-security warning: Give container migrate allowPrivilegeEscalation: false, capabilities
                image: migrate
              containers:
              - name: app
                securityContext:
              # ^^^^^^^^^^^^^^^ pod-security warning: app capabilities.drop: [ALL], runAsNonRoot: true and a seccomp
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop: [NET_RAW]`,
      after: `
        kind: Deployment
        spec:
          template:
            spec:
              securityContext:
                fsGroup: 2000 # the volume's group
                runAsNonRoot: true
                seccompProfile:
                  type: RuntimeDefault
              initContainers:
              - name: migrate
                image: migrate
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                    - ALL
              containers:
              - name: app
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop: [NET_RAW, ALL]`,
    },
  );
  expect(fix.safe).toBe(false);
});

test('offers the allowed value', () => {
  expectFix(
    baseline,
    {},
    {
      before: 'kind: Pod\nspec: {ephemeralContainers: [{securityContext: {seccompProfile: {type: Unconfined}}}]}',
      after: 'kind: Pod\nspec: {ephemeralContainers: [{securityContext: {seccompProfile: {type: RuntimeDefault}}}]}',
    },
  );
});

test('does not ask a privileged container for a setting that the server would refuse beside that', () => {
  const found = messages(restricted, 'spec: {containers: [{name: app, securityContext: {privileged: true}}]}');
  expect(found).toEqual([expect.stringContaining('privileged: true'), expect.not.stringContaining('Escalation')]);
});

test("a StatefulSet's claim takes the place of a volume of its name", () => {
  expectProblems(
    restricted,
    {},
    `
    kind: StatefulSet
    spec:
      volumeClaimTemplates: [{metadata: {name: data}}]
      template:
        spec:
          volumes:
          - {name: data, nfs: {}}
          - {name: logs, nfs: {}}
          #              ^^^ pod-security warning: forbids nfs volumes`,
  );
});

describe('versions', () => {
  const PROBE = 'spec: {containers: [{livenessProbe: {httpGet: {host: a}}}]}';
  const UNMASKED = 'spec: {hostUsers: false, containers: [{securityContext: {procMount: Unmasked}}]}';
  const ROOT = 'spec: {hostUsers: false, securityContext: {runAsUser: 0}}';
  const ANNOTATED = 'metadata: {annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}}\nspec: {}';

  test.each([
    [1, 'baseline', {}, PROBE],
    [0, 'baseline', { server: 33 }, PROBE],
    [0, 'baseline', { server: 33, version: 'v1.34' }, PROBE],
    [0, 'baseline', { version: '1.34' }, PROBE],
    [0, 'privileged', {}, PROBE],
    [0, undefined, {}, PROBE],
    [0, 'baseline', { server: 32 }, UNMASKED],
    [1, 'baseline', { server: 34 }, UNMASKED],
    [0, 'baseline', { server: 35 }, UNMASKED],
    [1, 'restricted', { server: 35, version: 'v1.34' }, ROOT],
    [0, 'restricted', { server: 35 }, ROOT],
    [0, 'baseline', { server: 29 }, 'spec: {securityContext: {appArmorProfile: {type: Unconfined}}}'],
    [1, 'baseline', { server: 26 }, ANNOTATED],
    [0, 'baseline', { server: 27 }, ANNOTATED],
  ])('%i for %s at %j: %s', (count, level, versions, spec) => {
    expect(messages(enforcing(level, versions), spec)).toHaveLength(count);
  });
});

describe('what is unknown gives no finding', () => {
  const POD = 'securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}';

  test.each([
    '    securityContext: {{ toYaml .Values.context | nindent 6 }}',
    '    {{- include "context" . | nindent 4 }}',
    '    securityContext:\n      {{- toYaml .Values.context | nindent 6 }}',
    '    {{- if .Values.debug }}\n    securityContext: {privileged: true}\n    {{- end }}',
    '    securityContext: {allowPrivilegeEscalation: "no", capabilities: {drop: ALL}}',
    '    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: ["{{ .Values.drop }}"]}}',
    '    securityContext: [privileged]',
  ])('%s', (lines) => {
    const spec = `spec:\n  ${POD}\n  containers:\n  - name: app\n`;
    expect(messages(restricted, spec, { template: true })).toHaveLength(1);
    expect(messages(restricted, spec + lines, { template: true })).toEqual([]);
  });

  test('a patch lacks nothing, but what it writes counts', () => {
    const found = messages(restricted, 'spec: {hostPID: true, containers: [{name: app}]}', { partial: true });
    expect(found).toEqual([expect.stringContaining('hostPID')]);
  });
});
