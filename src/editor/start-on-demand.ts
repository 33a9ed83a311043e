import { Disposable, languages, type TextDocument, workspace } from 'vscode';
import { CompletionRequest } from 'vscode-languageclient/node';
import { type LanguageServer, LOG_LANGUAGES, MANIFEST_LANGUAGES, USER_SCHEMES } from './client/language-server';
import type { OperatorsView } from './operators-view';

/** The files of charts and overlays that need no apiVersion or kind. */
const RENDERED_FILE =
  /\/(Chart|kustomization|([^/]*[-_.])?values([-_.][^/]*)?)\.ya?ml$|\/templates\/(.*\.ya?ml|_.*\.tpl)$/;

/**
 * Starts the server when a manifest, a log or the view is first shown. Commands and terminal links start it themselves.
 */
export function startOnDemand(server: LanguageServer, operators: OperatorsView): Disposable {
  const startIf = (needed: boolean): void => {
    if (!needed) return;
    listeners.dispose();
    void server.start();
  };
  const listeners = Disposable.from(
    workspace.onDidOpenTextDocument((document) => startIf(needsServer(document))),
    workspace.onDidChangeTextDocument(({ document }) => startIf(needsServer(document))),
    operators.onDidChangeVisibility(() => startIf(operators.visible)),
  );
  startIf(operators.visible || workspace.textDocuments.some(needsServer));
  return Disposable.from(listeners, completeBeforeStart(server));
}

/** A YAML file that is still blank may become anything, so the server is started only when completion is asked for. */
function completeBeforeStart(server: LanguageServer): Disposable {
  const selector = USER_SCHEMES.map((scheme) => ({ scheme, language: 'yaml' }));
  return languages.registerCompletionItemProvider(selector, {
    async provideCompletionItems(document, position, token, context) {
      // Once it runs, the client has a provider of its own.
      if (server.running || !(needsServer(document) || mayBecomeManifest(document.getText()))) return undefined;
      const provider = (await server.start()).getFeature(CompletionRequest.method).getProvider(document);
      return provider?.provideCompletionItems(document, position, token, context);
    },
  });
}

function mayBecomeManifest(text: string): boolean {
  return !/^(?!apiVersion|kind|metadata|spec)[^\s#].*:/m.test(text);
}

function needsServer(document: TextDocument): boolean {
  const { uri, languageId } = document;
  if (!USER_SCHEMES.includes(uri.scheme)) return false;
  if (LOG_LANGUAGES.includes(languageId) || /\.log\.\d+$/.test(uri.path)) return true;
  if (languageId === 'helm' || RENDERED_FILE.test(uri.path) || uri.path.endsWith('/.kube-triage.yaml')) return true;
  if (!MANIFEST_LANGUAGES.includes(languageId)) return false;
  const text = document.getText();
  return /\bapiVersion["']?\s*:/.test(text) && /\bkind["']?\s*:/.test(text);
}
