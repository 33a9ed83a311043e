import { Expression } from '../../../model/change';
import { toYaml } from '../../../yaml/edit/render';
import { entryOf, isAbsent, itemsOf, nodesAlong } from '../../../yaml/tree';
import { writtenValueOf } from '../../../yaml/value';
import { type RuleList, ruleListAt } from '../../render/rule-lists';
import type { SourceText } from '../../render/source-texts';
import type { Chart, ChartFiles } from '../chart/chart';
import { valueReadsIn } from '../chart/value-reads';
import {
  describeValuePath,
  startsWith,
  type ValuePath,
  type Values,
  type ValuesLayer,
  withValueAt,
} from '../chart/values';

/** `rules`, `extraRules`, `additionalClusterRoleRules`, `extraPermissions`. */
const RULES_KEY = /(rules|permissions)$/i;

/**
 * The values that may be lists of rules, each in the file that decides it: first those that hold rules, then the empty
 * ones that these templates name.
 */
export function valueLists(
  values: Values,
  files: ChartFiles,
  templates: readonly { readonly chart: Chart; readonly file: SourceText }[],
): RuleList[] {
  const filled = values.settings.filter(({ node }) => itemsOf(node).some((item) => entryOf(item, 'verbs')));
  const named = templates.flatMap(({ chart: { mount }, file: { text } }) => [
    ...valueReadsIn(text).map(({ path }): ValuePath => [...mount, ...path]),
    // A template may reach the value through a variable or a `with`.
    ...values.settings
      .map(({ path }) => path)
      .filter((path) => isRulesKey(path) && startsWith(path, mount) && text.includes(`.${path.at(-1) ?? ''}`)),
  ]);
  const empty = named.filter(isRulesKey).filter((path) => {
    const node = values.settingAt(path)?.node;
    return node?.type === 'list' ? node.items.length === 0 : isAbsent(node);
  });
  const paths = new Map([...filled.map(({ path }) => path), ...empty].map((path) => [JSON.stringify(path), path]));
  // A global value reaches every subchart, and so more accounts than a fix could name.
  return [...paths.values()].filter((path) => !path.includes('global')).flatMap((path) => listAt(path, values, files));
}

function isRulesKey(path: ValuePath): boolean {
  return RULES_KEY.test(String(path.at(-1)));
}

function listAt(path: ValuePath, values: Values, { top }: ChartFiles): RuleList[] {
  const setting = values.settingAt(path);
  if (setting?.layer.origin) return ruleListAt(setting.layer.origin, path.slice(setting.layer.mount.length));
  // A flag or a quoted string cannot be edited, and wins over the files. An item of a list cannot be set alone.
  if (setting?.layer.source || path.some((step) => typeof step === 'number')) return [];

  // Helm replaces a list whole, so the rules that a packaged subchart has by default are written too.
  const kept = itemsOf(setting?.node).map(writtenValueOf);
  const spelling = new Expression(`.Values.${describeValuePath(path)}`);
  const { defaults } = top;
  if (defaults?.origins.length === 0) {
    const { text } = defaults;
    const location = defaults.locationOf({ start: text.length, end: text.length });
    const append: RuleList['append'] = (rules) => {
      const added = `${/[^\n]$/.test(text) ? '\n' : ''}${toYaml(withValueAt({}, path, [...kept, ...rules]))}`;
      return [{ ...location, newText: text.includes('\r\n') ? added.replaceAll('\n', '\r\n') : added }];
    };
    return [{ location, spelling, append }];
  }
  const isOwn = ({ origin, mount }: ValuesLayer): boolean => origin !== undefined && mount.length === 0;
  const origin = [...values.defaults, ...values.overrides].find(isOwn)?.origin;
  if (!origin) return [];
  const maps = nodesAlong(origin.root, path).filter(({ type }) => type === 'map');
  const [at, below] = [path.slice(0, maps.length + 1), path.slice(maps.length + 1)];
  const append: RuleList['append'] = (rules) =>
    origin.edit([{ op: 'set', path: at, value: withValueAt({}, below, [...kept, ...rules]) }]);
  return [{ location: origin.locate(at), spelling, append }];
}
