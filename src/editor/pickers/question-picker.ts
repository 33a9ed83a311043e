import { type QuickPickItem, window } from 'vscode';
import { listKinds, listObjects, type Question } from '../../protocol';
import type { LanguageServer } from '../client/language-server';

type Subject = Question['subject'];

interface Choice extends QuickPickItem {
  /** Without a name, it is only a kind. */
  readonly subject: Omit<Subject, 'name'> & { readonly name?: string };
}

const TITLE = 'Why Is This Not Working?';
/** The kinds that people ask about most. */
const FIRST = ['Deployment', 'Pod', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob', 'Service', 'Ingress'];
const KIND_AND_NAME = /^([^\s/]+)\/([^\s/]+)(?:\s+(?:-n|--namespace)[\s=]+(\S+))?$/;
const NAMESPACE_AND_NAME = /^(?:([^\s/]+)\/)?([^\s/]+)$/;

/** A kind and then one of its objects, or both typed as kubectl takes them. */
export async function pickQuestion(server: LanguageServer, inContext?: string): Promise<Question | undefined> {
  const client = await server.start();
  const { context, kinds } = await client.sendRequest(listKinds, { context: inContext });
  const rank = (kind: string): number => (FIRST.includes(kind) ? FIRST.indexOf(kind) : FIRST.length);
  const ofKinds = kinds
    .toSorted((a, b) => rank(a.kind) - rank(b.kind) || a.kind.localeCompare(b.kind))
    .map(({ apiVersion, kind, shortNames }) => ({
      label: kind,
      description: [apiVersion, ...shortNames].join(' · '),
      subject: { apiVersion, kind },
    }));
  const type = await pick(`${TITLE} (${context})`, 'Pick a kind, or type KIND/NAME -n NAMESPACE', ofKinds, (text) => {
    const [, kind, name, namespace] = KIND_AND_NAME.exec(text) ?? [];
    return kind ? { kind, namespace, name } : undefined;
  });
  if (!type) return undefined;
  if (type.name) return { context, subject: { ...type, name: type.name } };

  const { subjects, gap } = await client.sendRequest(listObjects, { context, ...type });
  const objects = subjects.map((subject) => ({ label: subject.name, description: subject.namespace, subject }));
  const note = gap ?? (subjects.length > 0 ? 'Pick an object' : 'There is none');
  const object = await pick(`${TITLE} (${type.kind})`, `${note}. You can type NAMESPACE/NAME.`, objects, (text) => {
    const [, namespace, name] = NAMESPACE_AND_NAME.exec(text) ?? [];
    // A bare word filters the list, unless the list may lack what is meant.
    return name && (namespace ?? gap) ? { ...type, namespace, name } : undefined;
  });
  return object?.name ? { context, subject: { ...object, name: object.name } } : undefined;
}

/** `typed` makes one more choice of the text in the box. */
function pick(
  title: string,
  placeholder: string,
  items: readonly Choice[],
  typed: (text: string) => Choice['subject'] | undefined,
): Promise<Choice['subject'] | undefined> {
  const box = Object.assign(window.createQuickPick<Choice>(), { title, placeholder, items, matchOnDescription: true });
  box.onDidChangeValue((value) => {
    const subject = typed(value.trim());
    if (subject) box.items = [...items, { label: value.trim(), description: 'as typed', alwaysShow: true, subject }];
    else if (box.items.length > items.length) box.items = items;
  });
  return new Promise((resolve) => {
    box.onDidAccept(() => {
      if (!box.selectedItems[0]) return;
      resolve(box.selectedItems[0].subject);
      box.hide();
    });
    box.onDidHide(() => {
      resolve(undefined);
      box.dispose();
    });
    box.show();
  });
}
