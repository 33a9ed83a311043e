import { type Browser, chromium, errors, type Locator, type Page } from 'playwright-core';
import { chromiumProgram } from './programs';

const ATTEMPTS = 6;
const ATTEMPT_MS = 15_000;

/** VS Code's window in a headless browser, worked with keyboard and mouse. */
export class Workbench {
  private constructor(
    private readonly browser: Browser,
    readonly page: Page,
  ) {}

  static async launch(viewport = { width: 1280, height: 760 }): Promise<Workbench> {
    // Only loopback resolves, so nothing that the page or the browser asks for leaves the machine.
    const args = ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--no-proxy-server'];
    const browser = await chromium.launch({ executablePath: chromiumProgram(), args });
    const page = await browser.newPage({ viewport, permissions: ['clipboard-read', 'clipboard-write'] });
    page.setDefaultTimeout(45_000);
    return new Workbench(browser, page);
  }

  async open(url: string): Promise<void> {
    await this.page.goto(url);
    await this.page.locator('.explorer-folders-view .monaco-list-row').first().waitFor();
  }

  runCommand(title: string): Promise<void> {
    return this.quickOpen(`>${title}`, title);
  }

  async openFile(name: string): Promise<void> {
    await this.quickOpen(name, name);
    await this.page.locator('.tab.active', { hasText: name }).waitFor();
  }

  pressUntil(key: string, shown: Locator): Promise<void> {
    return this.retry(async (timeout) => {
      await this.page.keyboard.press(key);
      await shown.waitFor({ timeout });
    });
  }

  /** A row of the Operators view. */
  row(text: string | RegExp): Locator {
    return this.page.locator('.customview-tree .monaco-list-row', { hasText: text }).first();
  }

  get status(): Locator {
    return this.page.locator('.statusbar-item[id$="kubeTriage.status"]');
  }

  /** Rests the mouse on text in the editor, and returns the hover. */
  async hoverText(text: string): Promise<Locator> {
    await this.page.locator('.editor-instance .view-line span span', { hasText: text }).first().hover({ force: true });
    return this.page.locator('.editor-instance .monaco-hover:not(.hidden)').first();
  }

  async widenSideBar(width: number): Promise<void> {
    const box = await this.page.locator('.part.sidebar').boundingBox();
    if (!box) throw new Error('The side bar is hidden.');
    await this.page.mouse.move(box.x + box.width, box.y + box.height / 2);
    await this.page.mouse.down();
    await this.page.mouse.move(box.x + width, box.y + box.height / 2, { steps: 4 });
    await this.page.mouse.up();
  }

  close(): Promise<void> {
    return this.browser.close();
  }

  private async quickOpen(input: string, choice: string): Promise<void> {
    const row = this.page.locator('.quick-input-list .monaco-list-row', { hasText: choice }).first();
    await this.retry(async (timeout) => {
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-box input').fill(input, { timeout });
      await row.waitFor({ timeout });
    });
    await row.click();
  }

  /** A busy editor may get a key too early, or close a picker when the command before takes the focus. */
  private async retry(action: (timeout: number) => Promise<void>): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        await action(ATTEMPT_MS);
        return;
      } catch (error) {
        if (attempt === ATTEMPTS || !(error instanceof errors.TimeoutError)) throw error;
        await this.page.keyboard.press('Escape');
      }
    }
  }
}
