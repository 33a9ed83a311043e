import { type Disposable, TerminalLink, type TerminalLinkProvider, window } from 'vscode';
import { recognize } from '../protocol';
import type { LanguageServer } from './client/language-server';
import type { PastedLogs } from './documents/pasted-logs';

/** Decides only whether a line is worth starting the server for. A running server is asked about every line. */
const LOOKS_LIKE_AN_ERROR = /error|fail|forbidden|unable to|cannot|denied|refused|no matches for|panic:|\b[EF]\d{4} /i;

class ErrorLink extends TerminalLink {
  constructor(
    readonly line: string,
    message: string,
  ) {
    // VS Code puts this tooltip inside a Markdown link, so Markdown's special characters are removed.
    super(line.search(/\S/), line.trim().length, `${message.replace(/[[\]<>\\`*]/g, '')} Explain and fix`);
  }
}

export function registerTerminalLinks(server: LanguageServer, pastedLogs: PastedLogs): Disposable {
  const provider: TerminalLinkProvider<ErrorLink> = {
    async provideTerminalLinks({ line }, token) {
      if (!server.running && !LOOKS_LIKE_AN_ERROR.test(line)) return [];
      const message = await (await server.start()).sendRequest(recognize, { text: line }, token);
      return message === null ? [] : [new ErrorLink(line, message)];
    },
    handleTerminalLink: ({ line }) => pastedLogs.explain(line),
  };
  return window.registerTerminalLinkProvider(provider);
}
