import { SoundMaps } from '../../../../yaml/sound-maps';
import { entryOf } from '../../../../yaml/tree';
import type { Field } from './field';
import { throughout } from './nested';
import { type Applicability, Nesting, Proviso, type Rules, Scope, type Table, type Violation } from './rules';

type Found = (Violation & Applicability)[];
type Runner = (field: Field, found: Found) => void;

export function violationsOf(rules: Rules, root: Field): Found {
  const found: Found = [];
  runnerOf(rules)(root, found);
  return found;
}

const runners = new WeakMap<Rules, Runner>();

/** Every object goes through the same rules, so what can be told from the rules alone is worked out once. */
function runnerOf(rules: Rules): Runner {
  const runner = runners.get(rules) ?? prepare(rules);
  runners.set(rules, runner);
  return runner;
}

function prepare(rules: Rules): Runner {
  if (typeof rules === 'function') {
    return (field, found) => {
      const result = rules(field);
      if (!result) return;
      if ('field' in result) found.push(result);
      else result.forEach((violation) => found.push(violation));
    };
  }
  if (rules instanceof Scope) return prepareScope(rules);
  if (rules instanceof Nesting) return throughout(rules.partsOf, runnerOf(rules.rules), new SoundMaps());
  if (rules instanceof Proviso) return prepareProviso(rules);
  return isList(rules) ? prepareList(rules) : prepareTable(rules);
}

function prepareList(rules: readonly Rules[]): Runner {
  const members = flattened(rules).map(runnerOf);
  if (members.length === 1 && members[0]) return members[0];
  return (field, found) => {
    const before = found.length;
    // A missing field gets only its first violation.
    for (let at = 0; at < members.length && (field.node || found.length === before); at++) members[at]?.(field, found);
  };
}

function prepareScope({ select, rules }: Scope): Runner {
  const inner = runnerOf(rules);
  return (field, found) => select(field).forEach((selected) => inner(selected, found));
}

function prepareProviso({ rules, applicability, holds }: Proviso): Runner {
  const inner = runnerOf(rules);
  return (field, found) => {
    if (holds?.(field) === false) return;
    const before = found.length;
    inner(field, found);
    if (!applicability || found.length === before) return;
    for (const violation of found.splice(before)) {
      found.push({ ...applicability, ...violation, since: Math.max(violation.since ?? 0, applicability.since ?? 0) });
    }
  };
}

/** A key's rules are prepared when it is first met, since a table may hold itself. */
function prepareTable(table: Table): Runner {
  const byKey = new Map<string, { readonly rules: Rules; runner?: Runner }>(
    Object.entries(table).map(([key, rules]) => [key, { rules }]),
  );
  const demanded = Object.keys(table).filter((key) => judgesAbsence(table[key] ?? []));
  const runnerFor = (key: string): Runner | undefined => {
    const own = byKey.get(key);
    return own && (own.runner ??= runnerOf(own.rules));
  };
  return (field, found) => {
    const { node } = field;
    if (node?.type !== 'map') return;
    node.entries.forEach((entry) => runnerFor(entry.key)?.(field.child(entry), found));
    demanded.forEach((key) => entryOf(node, key) ?? runnerFor(key)?.(field.get(key), found));
  };
}

function judgesAbsence(rules: Rules): boolean {
  if (typeof rules === 'function') return rules.judgesAbsence ?? false;
  if (rules instanceof Scope || rules instanceof Nesting || rules instanceof Proviso) return judgesAbsence(rules.rules);
  return isList(rules) && rules.some(judgesAbsence);
}

function flattened(rules: Rules): Rules[] {
  return isList(rules) ? rules.flatMap(flattened) : [rules];
}

const isList: (rules: Rules) => rules is readonly Rules[] = Array.isArray;
