import { Nesting, Proviso, Scope } from '../../../../src/diagnostics/manifests/built-in/engine/rules';

/**
 * Copies tables so that each violation names its `rule`: one check at one place in a table. A table that several
 * kinds share is copied once, so its rules count once.
 */
export function traceRules(tables) {
  const names = [];
  const copies = new Map();
  const copy = (rules, path) => {
    if (typeof rules === 'function') {
      const rule = `${path} (rule ${names.length})`;
      names.push(rule);
      const traced = (field) => [rules(field) ?? []].flat().map((violation) => ({ ...violation, rule }));
      return Object.assign(traced, rules);
    }
    if (!copies.has(rules)) copies.set(rules, copyParts(rules, path));
    return copies.get(rules);
  };
  const copyParts = (rules, path) => {
    if (Array.isArray(rules)) return rules.map((member) => copy(member, path));
    if (rules instanceof Scope) return new Scope(rules.select, copy(rules.rules, path));
    if (rules instanceof Nesting) return new Nesting(rules.partsOf, copy(rules.rules, path));
    if (rules instanceof Proviso) {
      const clause = rules.applicability?.clause;
      return new Proviso(copy(rules.rules, clause ? `${path} [${clause}]` : path), rules.applicability, rules.holds);
    }
    return Object.fromEntries(Object.entries(rules).map(([key, inner]) => [key, copy(inner, `${path} ${key}`)]));
  };
  return { tables: copy(tables, ''), names };
}
