import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globbySync } from 'globby';
import { expect, test } from 'vitest';

const PAGES = globbySync(['*.md', '{docs,examples,media}/**/*.md']);
const proseOf = (page: string) => readFileSync(page, 'utf8').replace(/^```.*?^```/gms, '');

/** As GitHub and VS Code make them from headings. */
const anchorsOf = (page: string) =>
  (proseOf(page).match(/(?<=^#+ ).+/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function resolves(from: string, link: string) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(from), path) : from;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

test.each(PAGES)('each relative link and anchor in %s resolves', (page) => {
  const links = proseOf(page).match(/(?<=\]\()(?!\w+:)[^)]+/g) ?? [];
  expect(links.filter((link) => !resolves(page, link))).toEqual([]);
});

test('each page that the code names exists', () => {
  const files = globbySync(['package.json', '*.mjs', '{src,scripts}/**/*.{ts,mjs}']);
  const named = files.flatMap((file) => readFileSync(file, 'utf8').match(/\bdocs\/[\w-]+\.md(#[\w-]+)?/g) ?? []);
  expect(named).toContain('docs/codes.md');
  expect(named.filter((link) => !resolves('README.md', link))).toEqual([]);
});

test('the README links to every page', () => {
  const readme = proseOf('README.md');
  expect(PAGES.filter((page) => page.startsWith('docs/') && !readme.includes(`(${page})`))).toEqual([]);
});
