import { beforeAll, expect, test } from 'vitest';
import { waitFor } from '../../../../scripts/sandbox/processes';
import { describeWith, useControlPlane } from '../../../support/cluster';
import { folderWith, kubeTriage, kubeTriageJson } from '../../../support/command';
import { startServer } from '../../../support/editor-client';
import { useFaultProxy } from '../../../support/servers/fault-proxy';
import { CHART, withRenderers } from '../../../support/renderers';

const service = (name, port, metadata = '') => `apiVersion: v1
kind: Service
metadata: {name: "${name}", ${metadata}}
spec:
  type: NodePort
  ports:
    - port: 80
      nodePort: ${port}
`;
/** Only the cluster's own policy refuses this port. */
const RESERVED = 30022;
const POLICY = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: ports}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], resources: [services], operations: [CREATE, UPDATE]}]
  validations:
    - expression: object.spec.ports[0].nodePort != ${RESERVED}
      message: spec.ports[0].nodePort is reserved
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: ports}
spec: {policyName: ports, validationActions: [Deny]}`;
const OVERLAY = {
  'base/kustomization.yaml': 'resources: [service.yaml]',
  'base/service.yaml': service('web', 30080),
  'prod/kustomization.yaml': 'namespace: shop\nresources: [../base]\npatches: [{path: port.yaml}]',
  'prod/port.yaml': service('web', RESERVED),
};
const chart = (template, values = '') => ({ 'Chart.yaml': CHART, 'values.yaml': values, 'templates/a.yaml': template });
const PORT_CHART = chart(service('{{ .Release.Name }}', '{{ .Values.port }}'), `port: ${RESERVED}\n`);
const RELEASE = ['--release', 'web', '-n', 'shop'];
const OWNED = 'namespace: shop, annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: shop}';

describeWith('cluster', 'helm')('the dry run of charts and overlays', () => {
  const plane = useControlPlane();
  const proxy = useFaultProxy(plane);
  const environment = async () => ({ ...(await withRenderers()), KUBECONFIG: proxy().kubeconfig });
  async function check(files, ...args) {
    const options = { cwd: folderWith(files), env: await environment() };
    const report = await kubeTriageJson(['check', '--server-dry-run', ...args], options);
    const places = report.findings.map(({ severity, code, file, line }) => `${severity} ${code} ${file}:${line}`);
    return { ...report, places };
  }

  beforeAll(async () => {
    await plane().apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } }, POLICY);
    const tryOut = () => plane().kubectl(['create', '--dry-run=server', '-f', '-'], service('web', RESERVED));
    await waitFor('the policy', () =>
      tryOut().then(
        () => false,
        ({ stderr }) => stderr.includes('reserved'),
      ),
    );
  });

  test('an overlay is sent once, and its refusal stands at the patch, named or not', async () => {
    expect((await check(OVERLAY)).places).toEqual(['error rejected-by-server prod/port.yaml:8']);
    expect(proxy().urls(/dryRun/)).toEqual([expect.stringContaining('/namespaces/shop/services?')]);
    expect((await check(OVERLAY, 'prod/kustomization.yaml')).places).toEqual([
      'error rejected-by-server prod/port.yaml:8',
    ]);
  });

  test('what is not rendered is counted and said', async () => {
    const options = { cwd: folderWith(OVERLAY), env: await environment() };
    const { status, stdout, stderr } = await kubeTriage(['check', '--server-dry-run', '--no-render'], options);
    expect(status).toBe(0);
    expect(stdout).toContain('The dry run did not cover everything.');
    expect(stderr).toContain('The dry run left 1 object unchecked (Service web). A patch is sent only');
  });

  test("a chart's refusal stands at the value, and is an error only for a release that is named", async () => {
    expect((await check(PORT_CHART, ...RELEASE)).places).toEqual(['error rejected-by-server values.yaml:1']);
    const guessed = await check(PORT_CHART);
    expect(guessed.places).toEqual(['warning rejected-by-server values.yaml:1']);
    expect(guessed.findings[0].message).toContain('give --release and -n');
    const elsewhere = await check(PORT_CHART, '--release', 'web', '-n', 'later');
    expect(elsewhere).toMatchObject({ places: [], notDryRun: [expect.stringContaining('has to exist first')] });
  });

  test("a chart changes only its release's objects, makes its hooks anew, and keeps no copy", async () => {
    const job = (name, image, metadata = '') =>
      `apiVersion: batch/v1\nkind: Job\nmetadata: {name: ${name}, ${metadata}}\n` +
      `spec:\n  template: {spec: {restartPolicy: Never, containers: [{name: a, image: ${image}}]}}\n`;
    await plane().kubectl(
      ['create', '-f', '-'],
      [job('own', 'a', OWNED), job('hook', 'a', OWNED), job('other', 'a', 'namespace: shop')].join('---\n'),
    );
    const large = 'x'.repeat(300_000);
    const files = {
      ...chart(job('own', 'b')),
      'templates/hook.yaml': job('hook', 'b', 'annotations: {helm.sh/hook: pre-upgrade}'),
      'templates/other.yaml': job('other', 'b'),
      'templates/large.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: large}\ndata: {a: ${large}}`,
      'crds/large.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: larger}\ndata: {a: ${large}}`,
    };
    const { places, notDryRun } = await check(files, ...RELEASE);
    // The server refuses the change to the release's own Job, which a rule has said already.
    expect(places).toContain('error immutable-field templates/a.yaml:4');
    expect(places.filter((place) => place.includes('rejected-by-server'))).toEqual([]);
    const patched = proxy().requests.flatMap(({ method, url }) => (method === 'PATCH' ? /\w+(?=\?)/.exec(url) : []));
    expect(new Set(patched)).toEqual(new Set(['own']));
    expect(notDryRun).toEqual([expect.stringMatching(/1 object unchecked \(Job other\).*another Helm release/)]);
  });

  test('what a rule has reported is not said again', async () => {
    const misspelt = service('web', 30080).replace('nodePort', 'nodPort');
    const files = { 'plain.yaml': misspelt, 'app/a.yaml': misspelt, 'app/kustomization.yaml': 'resources: [a.yaml]' };
    expect((await check(files)).places).toEqual([
      'error unknown-field app/a.yaml:8',
      'error unknown-field plain.yaml:8',
    ]);
  });

  test("a fault in a Secret's value is said once", async () => {
    const secret = (body) => `apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n${body}`;
    const files = {
      'a.yaml': secret('data: {a: not!base64}'),
      'b.yaml': secret('stringData: {.dockerconfigjson: text}\ntype: kubernetes.io/dockerconfigjson'),
    };
    expect((await check(files)).places).toEqual(['error invalid-value a.yaml:4', 'error invalid-value b.yaml:4']);
  });

  test('refusals on one line are one finding only if they have one reason', async () => {
    await plane().apply(service('holder', 30023));
    const ports = `dict "a" ${RESERVED} "b" ${RESERVED} "c" 30023`;
    const each = service('{{ $name }}', '{{ $port }}');
    const { findings } = await check(
      chart(`{{- range $name, $port := ${ports} }}\n---\n${each}{{- end }}`),
      ...RELEASE,
    );
    expect(findings.map(({ message }) => message).sort()).toEqual([
      expect.stringMatching(/reserved.* and 1 more object/),
      expect.stringContaining('already allocated'),
    ]);
  });

  test('what a chart does not render is counted: a test, and an object that its values switch off', async () => {
    const off = `{{- if .Values.enabled }}\n${service('off', 30081)}{{- end }}`;
    const files = {
      ...chart(`${service('{{ .Release.Name }}-on', 30082)}---\n${off}`, 'enabled: false'),
      'templates/test.yaml': service('probe', 30083, 'annotations: {helm.sh/hook: test}'),
    };
    expect((await check(files, ...RELEASE)).notDryRun).toEqual([
      expect.stringMatching(/1 object unchecked \(Service off\). None of the values/),
      expect.stringMatching(/1 object unchecked \(Service probe\). A chart's tests/),
    ]);
  });

  async function saved(path, trusted) {
    const options = { env: await environment(), settings: { serverDryRun: true }, trusted };
    const server = await startServer(folderWith(OVERLAY), options);
    await server.open(path, 'yaml');
    await server.latest('statusChanged', ({ state }) => state === 'connected');
    await server.save(path);
    const answers = () => server.diagnostics(path).filter(({ code }) => code === 'rejected-by-server');
    await waitFor('the answer', () => answers().length > 0);
    return answers();
  }

  test('in the editor, a saved patch gets its refusal, and a saved kustomization points to it', async () => {
    expect(await saved('prod/port.yaml', true)).toMatchObject([{ severity: 1, range: { start: { line: 7 } } }]);
    expect(await saved('prod/kustomization.yaml', true)).toMatchObject([
      { severity: 1, message: expect.stringMatching(/^prod\/port.yaml:8: sandbox refuses it/) },
    ]);
  });

  test('in a workspace that is not trusted, a note says what was not sent', async () => {
    expect(await saved('prod/port.yaml', false)).toMatchObject([
      { severity: 3, message: expect.stringContaining('The dry run left 1 object unchecked') },
    ]);
  });
});
