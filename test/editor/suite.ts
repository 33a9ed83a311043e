// Runs inside VS Code's extension host, on a copy of examples/ and a control plane with their faults staged.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { commands, env, extensions, languages, Position, Range, Uri, ViewColumn, window, workspace } from 'vscode';
import { waitFor } from '../../scripts/sandbox/processes';

const { KUBECONFIG, SUITE_KUBECTL, SUITE_RESULTS, SUITE_DEAD_KUBECONFIG } = process.env;
const kubectl = async (...args) =>
  (await promisify(execFile)(SUITE_KUBECTL, ['--cache-dir', `${KUBECONFIG}.cache`, ...args])).stdout;
const example = (path) => Uri.joinPath(workspace.workspaceFolders[0].uri, path);
const squiggles = (uri) => languages.getDiagnostics(uri).filter(({ source }) => source === 'kube-triage');
const run = ({ command, arguments: args = [] }) => commands.executeCommand(command, ...args);

let parts;
const rows = (parent?) => parts.operators.getChildren(parent).flatMap((node) => [node, ...rows(node)]);
const row = (matches) => waitFor(`the row ${matches}`, () => rows().find(({ item }) => matches(item)));
const refusalRow = () => row((item) => item.description?.includes('finalizers-forbidden'));

async function hoverAt(uri, position) {
  const hovers = await commands.executeCommand('vscode.executeHoverProvider', uri, position);
  return hovers.flatMap(({ contents }) => contents.map(({ value }) => value.replaceAll('\\', ''))).join('\n');
}

async function diagnosis() {
  await commands.executeCommand('kubeTriage.diagnoseCluster');
  const report = () => workspace.textDocuments.findLast(({ uri }) => uri.scheme === 'kube-triage-report')?.getText();
  return waitFor('the report', () => report()?.includes('## Steps') && report());
}

const STEPS = {
  async 'starts no server for YAML that is no manifest'() {
    parts = await extensions.getExtension('kube-triage.kube-triage').activate();
    await window.showTextDocument(await workspace.openTextDocument({ language: 'yaml', content: 'replicas: 3\n' }));
    await assert.rejects(waitFor('the server', () => parts.server.running, 1500));
  },

  async 'starts it for the first completion in an empty file, and waits for it'() {
    const { uri } = await workspace.openTextDocument({ language: 'yaml', content: '' });
    const { items } = await commands.executeCommand('vscode.executeCompletionItemProvider', uri, new Position(0, 0));
    assert.match(items.find(({ label }) => label === 'Deployment').insertText.value, /^apiVersion: apps\/v1\n/);
  },

  async 'links a squiggle to the page of codes'() {
    const { document } = await window.showTextDocument(example('manifests/ingress.yaml'));
    const { target } = (await waitFor('the squiggle', () => squiggles(document.uri)[0])).code;
    assert.deepEqual([target.scheme, target.query], ['command', '["kind-not-served"]']);
    const isPage = (tab) => tab?.label.endsWith('codes.md');
    for (const code of [...JSON.parse(target.query), 'wrong-type']) {
      await commands.executeCommand(target.path, code);
      await waitFor('the page', () => isPage(window.tabGroups.activeTabGroup.activeTab));
    }
    const pages = window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(isPage);
    assert.deepEqual([pages.length, window.tabGroups.all.length], [1, 2]);
    await window.tabGroups.close(pages);
  },

  async 'underlines an unserved apiVersion, and switches it'() {
    const { document } = await window.showTextDocument(example('manifests/tfjob.yaml'));
    const before = document.getText();
    const squiggle = await waitFor('the squiggle', () => squiggles(document.uri)[0]);
    assert.equal(squiggle.code.value, 'kind-not-served');
    assert.equal(document.getText(squiggle.range), 'kubeflow.org/v1beta1');
    assert.match(squiggle.message, /sandbox.*kubeflow\.org\/v1\b/);

    const actions = await commands.executeCommand('vscode.executeCodeActionProvider', document.uri, squiggle.range);
    await workspace.applyEdit(actions.find(({ title }) => title === 'Switch apiVersion to kubeflow.org/v1').edit);
    assert.equal(document.getText(), before.replace('v1beta1', 'v1'));
    await waitFor('the squiggle to go', () => squiggles(document.uri).length === 0);
    await document.save();
    assert.match(await kubectl('apply', '-f', document.uri.fsPath), /mnist created/);
  },

  async 'mends a misspelt ConfigMap, and then goes to it'() {
    const { document } = await window.showTextDocument(example('installs/checkout.yaml'));
    const missing = () => squiggles(document.uri).find(({ code }) => code.value === 'reference-missing');
    const { range } = await waitFor('the squiggle', missing);
    const { items } = await commands.executeCommand('vscode.executeCompletionItemProvider', document.uri, range.start);
    assert.equal(items[0].label, 'checkout-settings');

    const actions = await commands.executeCommand('vscode.executeCodeActionProvider', document.uri, range);
    await workspace.applyEdit(actions.find(({ title }) => title === 'Change to checkout-settings').edit);
    await waitFor('the squiggle to go', () => !missing());
    const [definition] = await commands.executeCommand('vscode.executeDefinitionProvider', document.uri, range.start);
    assert.equal(definition.range.start.line, 3);
    await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  },

  async 'shows a live state, says why from there, the cursor and the tree, and fixes the cause'() {
    const { document } = await window.showTextDocument(example('workloads/orders.yaml'));
    const lens = await waitFor('the lens', async () => {
      const lenses = await commands.executeCommand('vscode.executeCodeLensProvider', document.uri);
      return lenses.find(({ command }) => command.title.includes('0/1 ready'));
    });
    await run(lens.command);
    const { markdown, links } = parts.answers.report;
    assert.match(markdown, /^# StatefulSet orders is not working[^]*## Root cause[^]*fast-sdd/);
    await commands.executeCommand(
      'kubeTriage.followLink',
      links.findIndex(({ fixId }) => fixId),
    );
    assert.match(document.getText(), /storageClassName: fast-ssd/);

    // The fix has left the cursor in the claim.
    await commands.executeCommand('kubeTriage.why');
    assert.equal(parts.answers.report.title, 'Why: orders-data');
    await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');

    await commands.executeCommand('kubeTriage.scanOperatorLogs');
    const pod = await row((item) => item.label === 'dns-operator-84b5f7c96d-p4w7n');
    assert.match(pod.item.contextValue, / subject/);
    await commands.executeCommand('kubeTriage.why', pod);
    assert.match(parts.answers.report.markdown, /^# Pod dns-operator-\S+ is working/);
    await commands.executeCommand('workbench.action.closeAllEditors');
  },

  async 'notices a removed CRD with no keystroke'() {
    await kubectl('delete', 'crd', 'tfjobs.kubeflow.org');
    const squiggle = await waitFor('the squiggle', () => squiggles(example('manifests/tfjob.yaml'))[0], 15_000);
    assert.equal(squiggle.code.value, 'kind-not-served');
  },

  async 'lists the operators, and marks a Ready pod with errors'() {
    await commands.executeCommand('kubeTriage.scanOperatorLogs');
    const pod = await row(
      (item) => item.label === 'replica-operator-7d9c6b5f48-x2kfd' && /error/.test(item.description),
    );
    assert.match(pod.item.description, /^Ready/);
    assert.equal(pod.item.iconPath.id, 'error');
    assert.match(pod.item.tooltip.value, /Counts as an operator because:\s+- \w/);
    assert.equal(
      (await row((item) => item.label === 'dns-operator-84b5f7c96d-p4w7n' && item.iconPath.id === 'pass')).children
        .length,
      0,
    );
    assert.deepEqual(
      parts.operators.getChildren()[0].children.map(({ item }) => item.label),
      ['backup-operator', 'replica-operator', 'dns-operator'],
    );
    assert.match((await refusalRow()).item.description, /finalizers-forbidden · \d+× · (now|\d+ min)/);
  },

  async "opens a finding's log at its line, with a squiggle and a hover"() {
    await run((await refusalRow()).item.command);
    const { document, selection } = await waitFor('the cursor to reach the line', () => {
      const editor = window.activeTextEditor;
      return editor?.document.lineAt(editor.selection.active.line).text.includes('blockOwnerDeletion') && editor;
    });
    assert.equal(document.languageId, 'kube-log');
    assert.equal(document.uri.scheme, 'kube-triage-log');
    await waitFor('the squiggle', () =>
      squiggles(document.uri).some(({ code }) => code.value === 'finalizers-forbidden'),
    );
    assert.match(await hoverAt(document.uri, selection.active), /finalizers[^]*cause[^]*next step/i);
  },

  async 'adds the finalizers rule once, after which the operator creates its pod'() {
    const role = example('operators/replica-operator.yaml');
    const [namespace] = parts.operators.getChildren();
    const { item } = await row((item) => item.label.startsWith('Add finalizers rule'));
    await run(item.command);
    const { document } = await waitFor(
      'the role',
      () => window.activeTextEditor?.document.uri.path === role.path && window.activeTextEditor,
    );
    const fixed = document.getText();
    assert.match(fixed, /\[.*replicasets\/finalizers.*\]/);
    assert.ok(document.isDirty);
    await run(item.command);
    assert.equal(document.getText(), fixed);

    await document.save();
    await kubectl('apply', '-f', role.fsPath);
    await waitFor('the pod', async () => {
      // A change makes the controller try again at once, however far it has backed off.
      await kubectl('annotate', '-n', 'shop', 'replicaset/workers', '--overwrite', `nudge=${Date.now()}`);
      return (await kubectl('get', 'pods', '-n', 'shop', '-o', 'name')).includes('workers-');
    });
    const resolved = await row((item) => item.label === 'Resolved: Finalizers rule missing');
    assert.equal(parts.operators.getChildren()[0], namespace, 'a row that has not changed is kept');
    assert.doesNotMatch(resolved.item.tooltip.value, /Likely cause|Add /);
    await row((item) => item.description === 'resolved · Deployment' && item.iconPath.id === 'history');

    assert.equal(parts.operators.view.badge.value, 1);
    await commands.executeCommand('workbench.view.explorer');
    await waitFor('the badge to go', () => parts.operators.view.badge.value === 0);
    await commands.executeCommand('kubeTriage.operators.focus');
  },

  async 'explains a line of a saved log, and copies it for a bug report'() {
    const editor = await window.showTextDocument(example('logs/backup-operator.log'));
    const hover = await waitFor('the hover', () => hoverAt(editor.document.uri, new Position(5, 60)));
    assert.match(hover, /configmaps[^]*next step/i);
    assert.equal(await hoverAt(editor.document.uri, new Position(0, 30)), '');
    await commands.executeCommand('cursorMove', { to: 'down', by: 'line', value: 4 });
    await commands.executeCommand('kubeTriage.copyAsMarkdown');
    assert.match(await env.clipboard.readText(), /rbac-forbidden/);
  },

  async 'explains a log that was saved as text, in place'() {
    const file = example('output.txt');
    writeFileSync(file.fsPath, readFileSync(example('logs/backup-operator.log').fsPath));
    await window.showTextDocument(file);
    await env.clipboard.writeText('no error');
    await commands.executeCommand('kubeTriage.explainSelectionOrClipboard');
    await waitFor('the squiggle', () => squiggles(file).some(({ code }) => code.value === 'rbac-forbidden'));
  },

  async 'explains the clipboard'() {
    await env.clipboard.writeText(readFileSync(example('logs/deploy.log').fsPath, 'utf8'));
    await commands.executeCommand('kubeTriage.explainSelectionOrClipboard');
    const { uri } = window.activeTextEditor.document;
    const { relatedInformation } = await waitFor('the manifest', () =>
      squiggles(uri).find((s) => s.relatedInformation?.length),
    );
    assert.equal(relatedInformation[0].location.uri.path, example('manifests/ingress.yaml').path);
  },

  async 'checks, completes and follows a values file as it is typed'() {
    const editor = await window.showTextDocument(example('charts/shop/values-prod.yaml'));
    const { uri } = editor.document;
    await waitFor('the squiggle', () => squiggles(uri).some(({ code }) => code.value === 'value-unused'));
    await editor.edit((edit) => edit.replace(new Range(0, 0, 99, 0), 'replicaCount: 3\nresources:\n  '));
    await waitFor('the squiggles to go', () => squiggles(uri).length === 0);
    await waitFor("Kubernetes' fields", async () => {
      const { items } = await commands.executeCommand('vscode.executeCompletionItemProvider', uri, new Position(2, 2));
      return items.some(({ label }) => label === 'requests');
    });
    const [definition] = await commands.executeCommand('vscode.executeDefinitionProvider', uri, new Position(0, 3));
    assert.equal(definition.uri.path, example('charts/shop/templates/deployment.yaml').path);
  },

  async 'shows the rendered output beside it, and does not check that'() {
    const editor = await window.showTextDocument(example('charts/shop/values-prod.yaml'));
    await commands.executeCommand('kubeTriage.showRenderedOutput');
    const { document, viewColumn } = await waitFor('the output', () =>
      window.visibleTextEditors.find((one) => one.document.getText().includes('replicas: 3')),
    );
    assert.deepEqual([viewColumn, document.languageId], [ViewColumn.Two, 'yaml']);
    assert.equal(window.activeTextEditor, editor);
    await editor.edit((edit) => edit.replace(editor.document.lineAt(0).range, 'replicaCount: many'));
    await waitFor('the edit', () => document.getText().includes('replicas: many'));
    await waitFor('the squiggle', () => squiggles(editor.document.uri).some(({ code }) => code.value === 'wrong-type'));
    assert.deepEqual(squiggles(document.uri), []);
    await commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    await commands.executeCommand('workbench.action.joinAllGroups');
  },

  async 'checks the files that are not open'() {
    await commands.executeCommand('kubeTriage.checkWorkspaceManifests');
    const found = await waitFor('the problems', () => {
      const codes = squiggles(example('manifests/deployment.yaml')).map(({ code }) => code.value);
      return codes.length > 0 && codes;
    });
    assert.deepEqual(found.sort(), ['invalid-value', 'unknown-field', 'wrong-type']);
  },

  async 'starts the server again after a crash, and fills the view again'() {
    const stopped = new Promise((resolve) => parts.server.onDidStop(() => resolve(parts.status.item.text)));
    (await parts.server.start()).serverProcess.kill('SIGKILL');
    assert.match(String(await stopped), /stopped$/);
    await waitFor('the status', () => parts.status.item.text.endsWith(') sandbox'));
    await row((item) => item.description?.includes('rbac-forbidden'));
  },

  async 'says whether the cluster can be used, and if not, why'() {
    assert.match(await diagnosis(), /^# sandbox can be used/);
    assert.match(parts.status.item.text, /\) sandbox$/);

    writeFileSync(KUBECONFIG, readFileSync(SUITE_DEAD_KUBECONFIG));
    await waitFor('the status', () => parts.status.item.text.endsWith('gone: unreachable'));
    await waitFor('the view', () => parts.operators.view.message?.includes('127.0.0.1'));
    assert.deepEqual(
      rows().map(({ item }) => item.label),
      ['Diagnose Cluster', 'Select Context'],
    );
    await waitFor('the new report', async () => /^# gone cannot be used/.test(await diagnosis()));

    rmSync(KUBECONFIG);
    await waitFor('the status', () => parts.status.item.text.endsWith('no kubeconfig'));
    await waitFor('the new report', async () => /localhost\\?:8080/.test(await diagnosis()));
  },
};

async function runSteps() {
  const failures = [];
  for (const [name, step] of Object.entries(STEPS)) {
    const error = await step().catch((error) => error);
    appendFileSync(SUITE_RESULTS, error ? `FAILED ${name}\n${error.stack}\n${error.cause ?? ''}\n` : `ok ${name}\n`);
    if (error) failures.push(name);
  }
  assert.deepEqual(failures, []);
}

export { runSteps as run };
