import { expect, test } from 'vitest';
import { scanLog } from '../../../src/diagnostics/logs/scan';
import { manifestLinks } from '../../../src/jobs/logs/manifest-links';
import { Workspace } from '../../../src/sources/workspace';
import { memoryFiles } from '../../support/memory-files';

const MANIFESTS = `apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec:
  containers:
    - name: db
      image: web:9
      envFrom:
        - secretRef: {name: db}
        - configMapRef: {name: db}
---
apiVersion: v1
kind: Service
metadata:
  name: db
spec:
  ports:
    - port: 0
`;

test.each([
  ['Error: secret "db" not found', ['- secretRef: {name: db}']],
  ["Error: couldn't find key url in ConfigMap shop/db", ['- configMapRef: {name: db}']],
  ["Error: couldn't find key url in ConfigMap other/db", []],
  ['Error: Failed to pull image "web:9"', ['image: web:9']],
  ['Error: lookup db.shop.svc: no such host', ['name: db']],
  ['Error: lookup db.example.com: no such host', []],
  ['The Service "db" is invalid: spec.ports[0].port: Invalid value: 0', ['- port: 0']],
  ['Error: Service "db" in namespace "shop" exists and cannot be imported into the current release', ['name: db']],
])('%s', async (log, lines) => {
  const links = await manifestLinks(scanLog(log)[0]!, new Workspace(memoryFiles({ 'shop.yaml': MANIFESTS })));
  expect(links.map(({ range }) => MANIFESTS.split('\n')[range.start.line]?.trim())).toEqual(lines);
});
