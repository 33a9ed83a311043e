// No test may reach the developer's own cluster, cache or proxy, or depend on luck.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import '../../scripts/sandbox/programs';

const home = mkdtempSync(join(tmpdir(), 'kube-triage-home-'));
afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));

for (const name of Object.keys(process.env)) {
  if (
    /^(KUBECONFIG|KUBECACHEDIR|(KUBECTL_)?KUBERC|KUBERNETES_.*|XDG_.*|(HTTPS?|ALL|NO)_PROXY|(FORCE|NO)_COLOR)$/i.test(
      name,
    )
  )
    delete process.env[name];
}
Object.assign(process.env, { HOME: home, USERPROFILE: home, LOCALAPPDATA: home });
// The Go programs of a test are short-lived, and start sooner if they collect garbage less often.
process.env.GOGC = '400';

fc.configureGlobal({ seed: 1 });
