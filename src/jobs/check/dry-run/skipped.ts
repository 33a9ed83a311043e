// What the dry run could not answer. It is counted and said, so that silence does not pass for the server's consent.
import { listOf } from '../../../diagnostics/text/lists';
import { plural } from '../../../diagnostics/text/plural';
import { groupBy } from '../../../model/group-by';
import { type KubeObject, referenceTo } from '../../../model/object';

const NAMES_SHOWN = 3;

const REASONS = {
  unbuilt: 'The renderer gave no output to send.',
  unrendered: 'A template, or a file that kustomize changes, is sent only as helm or kustomize renders it.',
  patch: 'A patch is sent only as part of what kustomize builds from it.',
  unlisted: 'No kustomization lists the file, though it lies in the folder of one.',
  switchedOff: 'None of the values that were tried render it.',
  testHook: "A chart's tests are not rendered, since only helm test sends them.",
  syntax: 'The YAML cannot be read.',
  encrypted: 'The values are encrypted.',
  placeholder: 'A placeholder stands for a value that is not known.',
  hugeNumber: 'A whole number above 2^53 cannot be sent exactly.',
  notServed: 'The cluster does not serve the kind, or not yet.',
  action: 'The kind is an action, which need not heed a dry run.',
  prerequisite: 'A namespace or another object that the install creates has to exist first.',
  refused: 'You lack the permission, or a webhook takes no dry run.',
  noAnswer: 'The server gave no answer.',
  secret: 'A Secret that exists is never read, so it was judged as new, and the change to it was not.',
  unreadable: 'You may not read the live object, so it was judged as new, and the change to it was not.',
  foreign: 'The live object belongs to another Helm release, or to none. Name the release with --release and -n.',
  noSchema: 'The cluster gave no schema, which is needed to work out the change to the live object.',
  ambiguousList: 'Items of a list share a port or a name, or have none, so how the change is merged is not known.',
  removals: 'The answer depends on which fields the last deployment set, and only the tool that made it knows those.',
};

export type Reason = keyof typeof REASONS;

export interface Skipped {
  readonly reason: Reason;
  /** The object, or the name of a whole chart or kustomization. */
  readonly subject: KubeObject | string;
  /** What went wrong, in the server's words. */
  readonly detail?: string;
}

/** A sentence for each reason, with the count and the first few names. */
export function describeSkipped(skipped: Iterable<Skipped>): string[] {
  return [...groupBy(skipped, ({ reason }) => [reason])].map(([reason, some]) => {
    const names = [...new Set(some.map(({ subject }) => nameOf(subject)))].sort();
    const more = names.length > NAMES_SHOWN ? ['others'] : [];
    const count = plural(some.length, reason === 'unbuilt' ? 'rendering' : 'object');
    const list = listOf([...names.slice(0, NAMES_SHOWN), ...more], 'and');
    const detail = some.find((one) => one.detail)?.detail;
    return `The dry run left ${count} unchecked (${list}). ${REASONS[reason]}${detail ? ` ${detail}` : ''}`;
  });
}

function nameOf(subject: Skipped['subject']): string {
  if (typeof subject === 'string') return subject;
  const { kind, name } = referenceTo(subject);
  return [kind || 'a template', name].filter(Boolean).join(' ');
}
