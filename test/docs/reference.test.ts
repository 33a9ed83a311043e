import { readFileSync } from 'node:fs';
import { satisfies } from 'semver';
import { expect, test } from 'vitest';
import { contributes, engines } from '../../package.json';

const read = (path: string) => readFileSync(path, 'utf8');
const missingFrom = (page: string, ids: string[]) =>
  ids.filter((id) => !read(page).includes(`\`${id.replace('kubeTriage.', '')}\``));

test('the manual names every setting, and every command of the palette', () => {
  const settings = [contributes.configuration].flat().flatMap(({ properties }) => Object.keys(properties));
  expect(missingFrom('docs/settings.md', settings)).toEqual([]);
  const hidden = contributes.menus.commandPalette.filter(({ when }) => when === 'false').map(({ command }) => command);
  const commands = contributes.commands.map(({ command }) => command).filter((id) => !hidden.includes(id));
  expect(missingFrom('docs/editor.md', commands)).toEqual([]);
});

test('every locked package supports the Node version that the README names', () => {
  const [, version] = /Node (\d+\.\d+) or later/.exec(read('README.md'));
  expect(engines.node).toBe(`>=${version}`);
  const { packages } = JSON.parse(read('package-lock.json'));
  const supports = (name: string) => satisfies(`${version}.0`, packages[name].engines?.node ?? '*');
  expect(Object.keys(packages).filter((name) => !supports(name))).toEqual([]);
});
