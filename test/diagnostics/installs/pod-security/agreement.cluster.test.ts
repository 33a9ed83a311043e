import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { checkPodSecurity } from '../../../../src/diagnostics/installs/pod-security/check';
import { describeWith, useControlPlane } from '../../../support/cluster';
import { applyFix, findingsOf } from '../../../support/screen';

const ENFORCE = 'pod-security.kubernetes.io/enforce';
const NAMESPACES = [
  ...['latest', 'v1.18', 'v1.26', 'v1.28', 'v1.30', 'v1.31', 'v1.33'].map((version) => ['baseline', version]),
  ...['latest', 'v1.7', 'v1.18', 'v1.21', 'v1.22', 'v1.24', 'v1.99'].map((version) => ['restricted', version]),
].map(([level, version]) => ({
  name: `${level}-${version.replace('.', '-')}`,
  labels: { [ENFORCE]: level, [`${ENFORCE}-version`]: version },
  source: 'sandbox',
}));

const POD_CONTEXT = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
const CONTEXT = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };

/** Each takes YAML, and gives a pod that is restricted but for that. */
const inSpec = (yaml, container = {}) => ({
  spec: {
    securityContext: POD_CONTEXT,
    containers: [{ name: 'app', image: 'app', securityContext: CONTEXT, ...container }],
    ...parse(yaml),
  },
});
const inContainer = (yaml) => inSpec('{}', parse(yaml));
const inContext = (yaml, spec = '{}') => inSpec(spec, { securityContext: { ...CONTEXT, ...parse(yaml) } });
const inPodContext = (yaml) => inSpec(stringify({ securityContext: { ...POD_CONTEXT, ...parse(yaml) } }));
const annotated = (yaml, spec = '{}') => ({ ...inSpec(spec), metadata: { annotations: parse(yaml) } });

/** These only lack settings, so the fix must get them admitted. */
const LACKING = [
  inSpec('securityContext: null', { securityContext: undefined }),
  inSpec('securityContext: {}', { securityContext: {} }),
  inSpec('securityContext: {fsGroup: 1}', { securityContext: { capabilities: { add: ['NET_BIND_SERVICE'] } } }),
  inSpec('initContainers: [{name: init, image: init}]'),
  inContext('{runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}', 'securityContext: null'),
  inContext('runAsNonRoot: true', 'securityContext: null'),
  ...['[all]', '[NET_RAW]', '[]', 'null'].map((drop) => inContext(`capabilities: {drop: ${drop}}`)),
  inContext('allowPrivilegeEscalation: null'),
  inSpec('{hostUsers: false, securityContext: null}'),
  inSpec('os: {name: linux}', { securityContext: undefined }),
  annotated('seccomp.security.alpha.kubernetes.io/pod: runtime/default', 'securityContext: {runAsNonRoot: true}'),
];

const OTHERS = [
  ...['hostNetwork', 'hostPID', 'hostIPC'].flatMap((key) => [inSpec(`${key}: true`), inSpec(`${key}: false`)]),
  ...[
    ...['hostPath: {path: /}', 'nfs: {server: nfs, path: /}', 'gitRepo: {repository: r}', 'hostPath: null'],
    ...['emptyDir: {}', 'csi: {driver: d}', 'secret: {secretName: s}', 'image: {reference: r}'],
  ].map((source) => inSpec(`volumes: [{name: data, ${source}}]`)),
  ...[
    ...['runAsNonRoot: false', 'runAsUser: 0', 'runAsUser: 1', 'runAsGroup: 0', 'seLinuxOptions: {level: s0}'],
    ...['seLinuxOptions: {user: u}', 'seLinuxOptions: {role: r}', 'windowsOptions: {hostProcess: false}'],
    ...['spc_t', 'container_t', 'container_engine_t', '""'].map((type) => `seLinuxOptions: {type: ${type}}`),
    ...['seccompProfile', 'appArmorProfile'].flatMap((profile) =>
      ['Unconfined', 'Localhost, localhostProfile: p'].map((type) => `${profile}: {type: ${type}}`),
    ),
  ].flatMap((yaml) => [inContext(yaml), inPodContext(yaml)]),
  ...['kernel.msgmax', 'kernel/shm_rmid_forced', 'kernel.shm_rmid_forced']
    .concat(['ip_local_reserved_ports', 'tcp_keepalive_time', 'tcp_rmem'].map((name) => `net.ipv4.${name}`))
    .map((name) => inPodContext(`sysctls: [{name: ${name}, value: "1"}]`)),
  ...['NET_ADMIN', 'CHOWN', 'CAP_CHOWN', 'ALL'].map((name) => inContext(`capabilities: {drop: [ALL], add: [${name}]}`)),
  inContext('{privileged: true, allowPrivilegeEscalation: null}'),
  inContext('privileged: false'),
  inContext('allowPrivilegeEscalation: true'),
  inContext('procMount: Unmasked', 'hostUsers: false'),
  inContext('runAsUser: 0', 'hostUsers: false'),
  inContainer('ports: [{containerPort: 80, hostPort: 80}]'),
  inContainer('ports: [{containerPort: 80, hostPort: 0}]'),
  inContainer('livenessProbe: {httpGet: {port: 80, host: localhost}}'),
  inContainer('startupProbe: {tcpSocket: {port: 80, host: ""}}'),
  inContainer('lifecycle: {preStop: {httpGet: {port: 80, host: localhost}}}'),
  inSpec('{os: {name: windows}, securityContext: {runAsNonRoot: true}}', { securityContext: undefined }),
  inSpec('{os: {name: windows}, securityContext: null}', { securityContext: undefined }),
  inSpec('{hostNetwork: true, securityContext: {windowsOptions: {hostProcess: true}}}'),
  ...['unconfined', 'runtime/default', 'localhost/p'].flatMap((profile) => [
    annotated(`container.apparmor.security.beta.kubernetes.io/app: ${profile}`),
    annotated(`container.seccomp.security.alpha.kubernetes.io/app: ${profile}`),
  ]),
  annotated('seccomp.security.alpha.kubernetes.io/pod: unconfined', 'securityContext: null'),
];

const textOf = ({ metadata, spec }) =>
  stringify({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'app', ...metadata }, spec });

describeWith('cluster')('Pod Security, beside the real server', () => {
  const plane = useControlPlane();

  test.each(NAMESPACES)('$name', async (namespace) => {
    const { name, labels } = namespace;
    const minorVersion = Number((await plane().request('GET', '/version')).json.minor);
    await plane().request('POST', '/api/v1/namespaces', { metadata: { name, labels } });
    const create = (text) => plane().request('POST', `/api/v1/namespaces/${name}/pods?dryRun=All`, text);
    const findingsIn = (text) => findingsOf((object) => checkPodSecurity(object, namespace, minorVersion), {}, text);

    const verdicts = await Promise.all(
      [...LACKING, ...OTHERS].map(async (pod) => {
        const text = textOf(pod);
        const [answer, findings] = [await create(text), findingsIn(text)];
        expect.soft(answer.text, text).toMatch(findings.length > 0 ? /violates PodSecurity/ : /^\{"kind":"Pod"/);
        if (LACKING.includes(pod) && findings.length > 0) {
          const fixed = applyFix(text, findings[0].fixes[0]);
          expect.soft((await create(fixed)).status, fixed).toBe(201);
          expect.soft(findingsIn(fixed)).toEqual([]);
        }
        return answer.status;
      }),
    );
    expect(new Set(verdicts)).toEqual(new Set([201, 403]));
  });
});
