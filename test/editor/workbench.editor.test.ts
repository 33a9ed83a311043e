import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stageWorkload } from '../../scripts/sandbox/demo';
import { type CodeServer, startCodeServer } from '../../scripts/sandbox/editor';
import { freePort, waitFor } from '../../scripts/sandbox/processes';
import { packageExtension } from '../../scripts/sandbox/vsix';
import { Workbench } from '../../scripts/sandbox/workbench';
import { describeWith } from '../support/cluster';
import { copyOfExamples, useDemo } from '../support/servers/demo';
import { withRenderers } from '../support/renderers';

// What the extension API cannot reach: the terminal, rendered Markdown, pickers and Restricted Mode.
describeWith('cluster', 'helm', 'browser editor')('the extension, worked with a mouse', { timeout: 180_000 }, () => {
  const { plane, demo } = useDemo();
  let editor: CodeServer;
  let workbench: Workbench;
  let kubeconfig: string;

  beforeAll(async () => {
    const vsix = plane().path('kube-triage.vsix');
    await Promise.all([packageExtension(vsix), stageWorkload(plane())]);
    kubeconfig = plane().writeKubeconfig();
    const config = (...args) => plane().kubectl(['--kubeconfig', kubeconfig, 'config', ...args]);
    await config('set-cluster', 'gone', `--server=https://127.0.0.1:${await freePort()}`);
    await config('set-context', 'gone', '--cluster=gone', '--user=sandbox');
    const settings = {
      'security.workspace.trust.startupPrompt': 'never',
      'terminal.integrated.gpuAcceleration': 'off',
    };
    const env = { ...process.env, ...(await withRenderers()), KUBECONFIG: kubeconfig };
    editor = await startCodeServer({ profile: plane().path('editor'), vsix, env, settings, workspaceTrust: true });
    workbench = await Workbench.launch();

    const folder = copyOfExamples(plane());
    rmSync(join(folder, 'operators/backup-operator.yaml'));
    cpSync(plane().writeKubeconfig({ context: 'chosen-by-the-repository' }), join(folder, 'kubeconfig'));
    mkdirSync(join(folder, '.vscode'));
    const own = {
      'kubeTriage.kubeconfig': join(folder, 'kubeconfig'),
      'kubeTriage.context': 'gone',
      'kubeTriage.contexts': { '**/tfjob.yaml': 'gone' },
    };
    writeFileSync(join(folder, '.vscode/settings.json'), JSON.stringify(own));
    await workbench.open(editor.urlOf(folder));
  });
  afterAll(async () => {
    await workbench?.close();
    await editor?.stop();
    if (editor) await expect(fetch(editor.urlOf('/'))).rejects.toThrow('fetch failed');
  });

  const statusBecomes = (label) => expect.poll(() => workbench.status.innerText(), { timeout: 45_000 }).toMatch(label);

  test("in Restricted Mode, checks manifests and ignores the repository's choice of cluster", async () => {
    await workbench.page.locator('.statusbar-item', { hasText: 'Restricted Mode' }).waitFor();
    await workbench.openFile('tfjob.yaml');
    await workbench.page.locator('.squiggly-error').first().waitFor();
    await statusBecomes(/^\s*sandbox$/);
  });

  test('shows markup in a log as text, in the tree and in its tooltip', async () => {
    demo().backupLog.write('level=error msg="boom [click](command:workbench.action.quit) <img src=x> **bold**"');
    await workbench.runCommand('Kube Triage: Scan Operator Logs');
    // Each redraw of the tree closes its tooltip, and the first seconds bring several.
    const { text, markup } = await waitFor('the tooltip', async () => {
      await workbench.page.mouse.move(0, 0);
      await workbench.row('boom').hover();
      return workbench.page
        .locator('.monaco-hover', { hasText: 'Next step' })
        .evaluate(
          (tooltip) => ({ text: tooltip.textContent, markup: tooltip.querySelectorAll('a, img').length }),
          undefined,
          { timeout: 4000 },
        );
    });
    expect(text).toMatch(/\[click\]\(command:workbench\.action\.quit\) <img src=x> \*\*bold\*\*/);
    expect(markup).toBe(0);
  });

  test('opens a new, unsaved role where the source is not in the workspace', async () => {
    await workbench.row(/get, list and watch on configmaps/).click();
    await workbench.page.locator('.tab.active.dirty', { hasText: 'rbac-grant.yaml' }).waitFor();
    await workbench.page.locator('.view-line', { hasText: /kind:\sClusterRoleBinding/ }).waitFor();
    await workbench.runCommand('View: Revert and Close Editor');
  });

  test('in Restricted Mode, the rendered output says why it is empty', async () => {
    await workbench.openFile('values-prod.yaml');
    await workbench.page.locator('.squiggly-info').first().waitFor();
    await workbench.runCommand('Kube Triage: Show Rendered Output');
    await workbench.page.locator('.view-line', { hasText: /are\snot\srendered/ }).waitFor();
  });

  test('once trusted, the repository may choose a context, but still no kubeconfig', async () => {
    await workbench.runCommand('Workspaces: Manage Workspace Trust');
    await workbench.page
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await statusBecomes(/gone: unreachable/);
    await workbench.page.locator('.view-line', { hasText: /Rendered\sby\shelm/ }).waitFor({ state: 'attached' });
    await workbench.runCommand('View: Close All Editors');
  });

  test("asks which of a chart's renderings to show", async () => {
    await workbench.openFile('Chart.yaml');
    await workbench.runCommand('Kube Triage: Show Rendered Output');
    await workbench.page.locator('.quick-input-list .monaco-list-row', { hasText: 'values-prod.yaml' }).click();
    await workbench.page.locator('.view-line', { hasText: /Rendered\sby\shelm.*values-prod/ }).waitFor();
    await workbench.runCommand('View: Close All Editors');
  });

  test('the picker switches context, and leaves the kubeconfig alone', async () => {
    const before = readFileSync(kubeconfig, 'utf8');
    await workbench.runCommand('Kube Triage: Select Context');
    await workbench.page.locator('.quick-input-list .monaco-list-row', { hasText: 'Follow kubectl' }).click();
    await statusBecomes(/^\s*sandbox$/);
    expect(readFileSync(kubeconfig, 'utf8')).toBe(before);
  });

  test('the picker offers a release for manifests, and offline mode, and the way back', async () => {
    const pick = async (label) => {
      await workbench.runCommand('Kube Triage: Select Context');
      await workbench.page.locator('.quick-input-list .monaco-list-row', { hasText: label }).click();
    };
    await workbench.openFile('deployment.yaml');
    await pick('Kubernetes 1.33');
    await statusBecomes(/Kubernetes 1\.33$/);
    await pick('Follow kubectl');
    await statusBecomes(/^\s*sandbox$/);
    await pick('Work offline');
    await statusBecomes(/sandbox: offline/);
    await workbench.status.click();
    await workbench.page.locator('.quick-input-list .monaco-list-row', { hasText: 'Go online' }).click();
    await statusBecomes(/^\s*sandbox$/);
    await workbench.runCommand('View: Close All Editors');
  });

  test('the preview shows the finished report', async () => {
    await workbench.runCommand('Kube Triage: Diagnose Cluster');
    const preview = workbench.page.frameLocator('iframe.webview').frameLocator('#active-frame');
    await preview.locator('h1', { hasText: 'sandbox can be used' }).waitFor();
    await workbench.runCommand('View: Close All Editors');
  });

  test('the picker takes a kind and an object, or both typed, and a link of the answer opens the source', async () => {
    const { page } = workbench;
    const answer = page.frameLocator('iframe.webview').frameLocator('#active-frame');
    const choose = async (placeholder, text, row) => {
      await page.getByPlaceholder(placeholder).fill(text);
      await page.locator('.quick-input-list .monaco-list-row', { hasText: row }).first().click();
    };
    await workbench.runCommand('Kube Triage: Why Is This Not Working?');
    await choose('Pick a kind', 'Pod', /^Podv1/);
    await choose('Pick an object', 'dns', 'dns-operator');
    await answer.locator('h1', { hasText: /dns-operator.* is working/ }).waitFor();

    await answer.getByText('Another object…').click();
    await choose('Pick a kind', 'sts/orders -n orders', 'as typed');
    await answer.getByText(/^workloads\/orders\.yaml:\d+/).click();
    await page.locator('.tab.active', { hasText: 'orders.yaml' }).waitFor();
    await workbench.runCommand('View: Close All Editors');
  });

  test("a red pod's menu says why, the answer links to its log, and that tab outlives a reload", async () => {
    const { page } = workbench;
    const answer = page.frameLocator('iframe.webview').frameLocator('#active-frame');
    const line = page.locator('.editor-instance .view-line', { hasText: 'blockOwnerDeletion' }).first();
    // Once every log has been read, no row above the pod's is redrawn.
    for (const text of ['Finalizers rule missing', 'healthy']) await workbench.row(text).waitFor();
    await workbench.row(/^replica-operator-7d9c/).click({ button: 'right' });
    // A menu ignores a click that comes at once after it has opened.
    await page.locator('.monaco-menu .action-item', { hasText: 'Why Is This Not Working?' }).click({ delay: 300 });
    // The tooltip of the row that is now under the mouse would cover the link.
    await page.mouse.move(0, 0);
    await answer.locator('h1', { hasText: 'is not working' }).waitFor();
    await answer.getByText('x2kfd (manager)').first().click();
    await line.waitFor();

    await Promise.all([page.waitForEvent('load'), workbench.runCommand('Developer: Reload Window')]);
    await line.waitFor();
    await page.locator('.statusbar-item', { hasText: 'Kubernetes Log' }).waitFor();
    await workbench.runCommand('View: Close All Editors');
  });

  test('a log follows its pod past its cap until it is scrolled, and is let go with its tab', async () => {
    const { page } = workbench;
    const write = (count, word) =>
      demo().backupLog.write(`level=info msg="${word} ${'x'.repeat(400)}"\n`.repeat(count));
    const shows = (word) => page.locator('.editor-instance .view-line', { hasText: word }).first();
    await workbench.runCommand('Kube Triage: Open Operator Log');
    await page.locator('.quick-input-list .monaco-list-row', { hasText: 'backup-operator' }).click();
    await shows('boom').waitFor();
    write(4000, 'filler');
    write(1, 'under the cap');
    await shows('under the cap').waitFor();
    // The log now loses its older half, and the view is left beyond its end.
    write(1000, 'filler');
    write(1, 'newest');
    await shows('newest').waitFor();

    await shows('newest').hover({ force: true });
    await waitFor('the scroll', async () => (await page.mouse.wheel(0, -2000), !(await shows('newest').isVisible())));
    const problems = page.locator('[id="status.problems"]');
    const quiet = await problems.innerText();
    demo().backupLog.write('level=error msg="unseen"');
    await expect.poll(() => problems.innerText(), { timeout: 45_000 }).not.toBe(quiet);
    expect(await shows('unseen').isVisible()).toBe(false);

    await workbench.runCommand('View: Close All Editors');
    await expect.poll(() => problems.innerText(), { timeout: 45_000 }).toBe(quiet);
  });

  test("links kubectl's error in the terminal to its explanation", async () => {
    const { page } = workbench;
    await workbench.runCommand('Terminal: Create New Terminal');
    await page.locator('.xterm-rows', { hasText: 'examples' }).waitFor();
    await page.keyboard.type(`clear; ${plane().programs.kubectl} apply -f manifests/ingress.yaml\n`);
    const line = page.locator('.xterm-rows > div', { hasText: 'resource mapping not found' });
    await line.waitFor();
    // The terminal asks for a line's links when the mouse comes from another line, and forgets them whenever it redraws.
    await waitFor('the tooltip', async () => {
      await page.locator('.xterm-rows > div', { hasText: 'ensure CRDs' }).hover({ force: true });
      await line.hover({ force: true, position: { x: 60, y: 5 } });
      // VS Code writes the label with no-break spaces.
      await page.locator('.monaco-hover', { hasText: /no\sIngress.*Explain\sand\sfix/ }).waitFor({ timeout: 4000 });
      return true;
    });
    // The mouse stays where it is, or the link would be asked for again.
    await page.keyboard.down('ControlOrMeta');
    await page.mouse.down();
    await page.mouse.up();
    await page.keyboard.up('ControlOrMeta');
    const hover = page.locator('.editor-instance .monaco-hover', { hasText: 'Likely cause' });
    expect(await hover.innerText()).toContain('extensions/v1beta1');

    const problems = page.locator('[id="status.problems"]');
    await expect.poll(() => problems.innerText(), { timeout: 45_000 }).toMatch(/^\s*1\b/);
    await workbench.runCommand('View: Close All Editors');
    await expect.poll(() => problems.innerText(), { timeout: 45_000 }).toMatch(/^\s*0\b/);
  });

  test("explains the terminal's selection, and leaves the clipboard as it was", async () => {
    const { page } = workbench;
    await page.evaluate(() => navigator.clipboard.writeText('mine'));
    const line = page.locator('.xterm-rows > div', { hasText: 'resource mapping not found' });
    await line.click({ force: true, clickCount: 3, position: { x: 60, y: 5 } });
    await workbench.runCommand('Kube Triage: Explain Selection or Clipboard');
    await page.locator('.editor-instance .monaco-hover', { hasText: 'extensions/v1beta1' }).waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('mine');
  });
});
