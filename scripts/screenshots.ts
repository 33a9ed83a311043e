// Takes the pictures in docs/images and media/walkthrough from a real editor,
// on the cluster that `npm start` stages.
import { cpSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { ControlPlane } from './sandbox/control-plane';
import { stageDemo, stageWorkload } from './sandbox/demo';
import { startCodeServer } from './sandbox/editor';
import { helmPrograms } from './sandbox/programs';
import { EXAMPLES, PROJECT } from './sandbox/project';
import { packageExtension } from './sandbox/vsix';
import { Workbench } from './sandbox/workbench';

const SETTINGS = {
  'workbench.colorTheme': 'Default Dark Modern',
  'editor.minimap.enabled': false,
  'editor.wordWrap': 'on',
  'editor.hover.above': false,
  'editor.stickyScroll.enabled': false,
};

const PATIENCE_MS = 120_000;

const WINDOW = { width: 1180, height: 560 };
/** A walkthrough shows a picture about this wide on a laptop, so a wider one would have its text shrunk. */
const CLOSE_UP_WIDTH = 430;
const ACTIVITY_BAR_WIDTH = 48;
const TITLE_BAR_HEIGHT = 35;

async function takeCloseUps(workbench: Workbench): Promise<void> {
  const { page } = workbench;
  const shoot = async (name: string, height: number, x = 0): Promise<void> => {
    await page.waitForTimeout(1500);
    const clip = { x, y: TITLE_BAR_HEIGHT, width: CLOSE_UP_WIDTH, height };
    await page.screenshot({ path: join(PROJECT, 'media', 'walkthrough', `${name}.png`), clip });
  };

  await workbench.runCommand('Kube Triage: Scan Operator Logs');
  await workbench.widenSideBar(CLOSE_UP_WIDTH);
  await workbench.row('Add finalizers rule').waitFor();
  await page.mouse.move(0, 0);
  await shoot('operators', 435, ACTIVITY_BAR_WIDTH);

  await workbench.runCommand('View: Toggle Primary Side Bar Visibility');
  await page.setViewportSize({ ...WINDOW, width: CLOSE_UP_WIDTH });
  await workbench.openFile('tfjob.yaml');
  await page.locator('.squiggly-error').first().waitFor();
  await (await workbench.hoverText('v1beta1')).getByText('Quick Fix').waitFor();
  await shoot('manifests', 250);

  await page.evaluate('navigator.clipboard.writeText(`error: context prod not found`)');
  await workbench.runCommand('View: Close All Editors');
  await workbench.runCommand('Kube Triage: Explain Selection or Clipboard');
  await page.locator('.tab.active', { hasText: 'Explained' }).waitFor();
  await (await workbench.hoverText('prod')).getByText('Next step').waitFor();
  await shoot('explain', 330);

  await page.setViewportSize(WINDOW);
  await workbench.runCommand('View: Close All Editors');
  await workbench.runCommand('View: Show Explorer');
  await workbench.widenSideBar(300);
}

async function takePictures(workbench: Workbench): Promise<void> {
  const { page } = workbench;
  const shoot = async (name: string): Promise<void> => {
    await page.waitForTimeout(1500);
    await page.screenshot({ path: join(PROJECT, 'docs', 'images', `${name}.png`) });
  };

  await workbench.openFile('deployment.yaml');
  await page.locator('.squiggly-error').first().waitFor();
  await workbench.runCommand('View: Toggle Problems');
  await workbench.openFile('tfjob.yaml');
  await page.locator('.squiggly-error').first().waitFor();
  await page.keyboard.press('End');
  await workbench.pressUntil('Control+.', page.getByText('Switch apiVersion to kubeflow.org/v1'));
  await shoot('squiggle');
  await page.keyboard.press('Escape');

  await workbench.runCommand('View: Close All Editors');
  await workbench.openFile('checkout.yaml');
  await workbench.pressUntil('Control+End', page.locator('.view-line', { hasText: 'checkout-setings' }));
  await page.locator('.squiggly-warning').first().waitFor();
  await page.keyboard.press('ArrowLeft');
  await workbench.pressUntil('Control+.', page.getByText('Change to checkout-settings'));
  await shoot('install');
  await page.keyboard.press('Escape');
  await workbench.runCommand('View: Toggle Panel Visibility');

  await workbench.runCommand('Kube Triage: Scan Operator Logs');
  await workbench.widenSideBar(560);
  await workbench.row('Add finalizers rule').click();
  await page.locator('.tab.active.dirty').waitFor();
  await page.mouse.move(0, 0);
  await shoot('tree');
  await workbench.runCommand('Notifications: Clear All Notifications');

  await workbench.runCommand('View: Toggle Primary Side Bar Visibility');
  await workbench.openFile('backup-operator.log');
  await page.locator('.squiggly-error').first().waitFor();
  await (await workbench.hoverText('W0304')).getByText('Active').waitFor();
  await shoot('hover');

  await workbench.runCommand('File: Save All Files');
  await workbench.runCommand('View: Close All Editors');
  await workbench.openFile('values-prod.yaml');
  await workbench.runCommand('Kube Triage: Show Rendered Output');
  await page.locator('.view-line', { hasText: 'apps/v1' }).hover();
  for (let turn = 0; turn < 3; turn++) await page.mouse.wheel(0, 400);
  await page.locator('.view-line', { hasText: 'limits' }).first().click();
  await workbench.pressUntil('F8', page.locator('.marker-widget', { hasText: 'quantity' }));
  await shoot('values');

  await workbench.runCommand('View: Close All Editors');
  await workbench.openFile('orders.yaml');
  await page.locator('.codelens-decoration a', { hasText: '0/1 ready' }).click();
  const answer = page.frameLocator('iframe.webview').frameLocator('#active-frame');
  await answer.getByText('Change to fast-ssd').waitFor();
  await page.mouse.move(0, 0);
  await shoot('why');
}

async function main(): Promise<void> {
  const plane = await ControlPlane.start();
  const cleanUps: (() => unknown)[] = [() => plane.stop()];
  try {
    const [demo] = await Promise.all([stageDemo(plane), stageWorkload(plane)]);
    cleanUps.push(() => demo.stop());
    const [vsix, folder] = [plane.path('kube-triage.vsix'), plane.path('examples')];
    await packageExtension(vsix);
    cpSync(EXAMPLES, folder, { recursive: true });
    const PATH = [dirname((await helmPrograms()).helm), process.env.PATH].join(delimiter);
    const env = { ...process.env, PATH, KUBECONFIG: plane.kubeconfig, XDG_CACHE_HOME: plane.folder };
    const editor = await startCodeServer({ profile: plane.path('editor'), vsix, env, settings: SETTINGS });
    cleanUps.push(() => editor.stop());
    const workbench = await Workbench.launch(WINDOW);
    cleanUps.push(() => workbench.close());
    await workbench.open(editor.urlOf(folder));
    workbench.page.setDefaultTimeout(PATIENCE_MS);
    await takeCloseUps(workbench);
    await takePictures(workbench);
  } finally {
    for (const cleanUp of cleanUps.toReversed()) await cleanUp();
  }
}

void main();
