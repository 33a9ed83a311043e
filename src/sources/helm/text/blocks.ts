import { findActions } from '../../../yaml/template/actions';
import { firstEndingAfter, type Span } from '../../../yaml/text';

/** A condition on what the cluster is, as in `semverCompare ">=1.19" .Capabilities.KubeVersion.Version`. */
const ASKS_FOR_VERSION = /capabilities|semver|(kube|k8s|kubernetes|api|cluster)\w{0,12}version|isStable|supports[A-Z]/i;

/** One branch of an `if`, `with` or `range`, or the body of a `define`. */
export interface Block extends Span {
  /** Where the innermost block that asks for the cluster's version starts: this one, or one around it. */
  readonly versionGate: number;
  /** Where the first of its branches starts. */
  readonly opened: number;
}

/** Finds the innermost block at a place of a template. */
export function blocksOf(text: string): (offset: number) => Block {
  const outside = { start: -1, end: Infinity, versionGate: -1, opened: -1 };
  const open: (typeof outside)[] = [];
  const stretches: (Span & { readonly block: Block })[] = [];
  for (const { role, start, end } of findActions(text)) {
    if (role === 'output' || role === 'silent') continue;
    const around = open.at(-1) ?? outside;
    stretches.push({ start: stretches.at(-1)?.end ?? 0, end, block: around });
    if (role !== 'open' && open.pop()) around.end = start;
    // An `else` depends on the condition of its `if`, too.
    const versionGate = ASKS_FOR_VERSION.test(text.slice(start, end)) ? start : around.versionGate;
    if (role !== 'end')
      open.push({ start, end: Infinity, versionGate, opened: role === 'else' ? around.opened : start });
  }
  return (offset) => stretches[firstEndingAfter(stretches, offset)]?.block ?? open.at(-1) ?? outside;
}
