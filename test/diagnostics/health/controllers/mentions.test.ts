import { expect, test } from 'vitest';
import { Mentions } from '../../../../src/diagnostics/health/controllers/mentions';
import { KINDS, widget } from './widget';

const mentions = new Mentions(widget(), KINDS);

/** The ways in which controllers name the object that an entry is about. */
const WORDINGS: ((kind: string, namespace: string, name: string) => string)[] = [
  (k, ns, n) => `{"msg":"Reconciler error","controllerKind":"${k}","${k}":{"name":"${n}","namespace":"${ns}"}}`,
  (k, ns, n) => `ERROR Reconciler error {"reconciler kind": "${k}", "name": "${n}", "namespace": "${ns}"}`,
  (k, ns, n) => `"msg"="Reconciler error" "controller"="${k.toLowerCase()}" "request"="${ns}/${n}"`,
  (k, ns, n) => `"msg"="failed" "controller"="${k.toLowerCase()}" "request"={"Namespace":"${ns}","Name":"${n}"}`,
  (k, ns, n) => `{"logger":"controllers.${k}","msg":"failed","Request.Namespace":"${ns}","Request.Name":"${n}"}`,
  (k, ns, n) =>
    `E0105 10:02:00.000000 1 pkg/sync.go:71] "Sync failed" err="i/o timeout" ${k.toLowerCase()}="${ns}/${n}"`,
  (k, ns, n) => `"re-queuing item due to error" logger="acme.controller.${k.toLowerCase()}s" key="${ns}/${n}"`,
  (k, ns, n) => `"failed" resource_name="${n}" resource_namespace="${ns}" resource_kind="${k}"`,
  (k, ns, n) => `level=error msg="failed" namespace=${ns} ${k.toLowerCase()}_name=${n}`,
  (k, ns, n) => `level=error msg="failed" ${k.toLowerCase()}=${n} namespace=${ns}`,
  (k, ns, n) => `error syncing ${k} '${ns}/${n}': secret ${ns}/db not found`,
  (k, ns, n) => `Secret ${ns}/db not found for ${k} ${ns}/${n}.`,
  (k, ns, n) => `ERROR AbstractOperator:260 - Reconciliation #7(timer) ${k}(${ns}/${n}): createOrUpdate failed`,
  (k, ns, n) => `WARN reconciling object{object.ref=${k}.v1.toys.acme.io/${n}.${ns}}: failed`,
  (k, ns, n) => `${k}/${ns}/${n} dry-run failed`,
  (k, ns, n) => `could not update ${k} "${n}" in namespace "${ns}": timeout`,
  (k, ns, n) => `Put "https://10.0.0.1/apis/toys.acme.io/v1/namespaces/${ns}/${k.toLowerCase()}s/${n}/status": EOF`,
  (k, ns, n) => `${k.toLowerCase()}s.toys.acme.io "${n}" is forbidden: User "x" cannot do so in the namespace "${ns}"`,
];

test.each(WORDINGS.map((wording) => [wording('Widget', 'shop', 'web'), wording] as const))('%s', (text, wording) => {
  expect(mentions.in(text)).toBe('this');
  const others = [
    wording('Widget', 'shop', 'web-2'),
    wording('Widget', 'shop', 'my-web'),
    wording('Widget', 'shop', 'web.v2'),
    wording('Widget', 'workshop', 'web'),
    wording('Widget', 'shop-2', 'web'),
    wording('Gadget', 'shop', 'web'),
  ];
  expect(others.filter((other) => ['this', 'namesake'].includes(mentions.in(other)))).toEqual([]);
});

test.each([
  ['this', "[2026-01-05 10:02:00,000] kopf.objects [ERROR] [shop/web] Handler 'create' failed"],
  ['this', "Error during event processing ExecutionScope{ resource id: ResourceID{name='web', namespace='shop'}}"],
  ['this', 'failed to reconcile web in namespace shop: no quota'],
  ['this', 'cannot clean up after 4f1c-77'],
  ['this', '{"msg":"failed","controllerKind":"Widget","namespace":"shop","name":"web","kind":"Secret","name":"db"}'],
  ['namesake', 'Widget "web" is invalid: size must be positive'],
  ['other', 'error syncing shop/api: it depends on Widget shop/web'],
  ['other', '{"controllerKind":"Widget","namespace":"shop","name":"api","error":"Widget shop/web is not ready"}'],
  ['other', '{"controllerKind":"Widget","controllerGroup":"rival.io","namespace":"shop","name":"web"}'],
  ['other', '{"msg":"Reconciler error","error":"no size","name":"api","reconcileID":"7"}'],
  ['none', 'failed to pull registry.example.com/shop/web:1.2'],
  ['none', 'failed to pull shop/web:1.2'],
  ['none', 'Deployment shop/web has no pods'],
  ['none', 'widgets.rival.io "web" not found'],
  ['none', 'failed to list *v1.Widget: widgets.toys.acme.io is forbidden in the namespace "shop"'],
  ['none', '"Failed to watch" err="failed to list" reflector="k8s.io/client-go/informers/factory.go:160"'],
  ['none', 'error retrieving resource lock ops/1a2b3c4d.acme.io: Unauthorized'],
  ['none', '{"msg":"Could not wait for Cache to sync","controllerKind":"Gadget","error":"timed out"}'],
  ['none', '{"name":"acme-operator","level":50,"msg":"cannot list widgets"}'],
])('%s: %s', (mention, text) => {
  expect(mentions.in(text)).toBe(mention);
});

test('a cluster-scoped object is named without a namespace', () => {
  const cluster = new Mentions(widget({ namespace: undefined }), KINDS);
  const texts = ['{"controllerKind":"Widget","namespace":"","name":"web"}', 'error syncing "web"', 'request="/web"'];
  expect(texts.map((text) => cluster.in(text))).toEqual(['this', 'this', 'this']);
  expect(cluster.in('error syncing "shop/web"')).toBe('other');
});
