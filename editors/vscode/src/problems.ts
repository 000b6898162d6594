import * as vscode from "vscode";
import { complain } from "./binary";
import { Places } from "./places";
import type { Diagnostic } from "./report";

interface Problem {
  uri: vscode.Uri;
  diagnostic: vscode.Diagnostic;
  schedule?: vscode.Uri;
}

/**
 * Fills the Problems view, and puts links to the page and the debugger above each problem that has a schedule.
 * Problems are kept by what was asked, such as one test, so that asking again replaces only those.
 */
export class Problems implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection("pepcheck");
  private readonly bySubject = new Map<string, Problem[]>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;

  /** A diagnostic with no place goes to the fallback, or else to a notification. */
  set(subject: string, folder: vscode.Uri, diagnostics: Diagnostic[], fallback?: vscode.Location): void {
    const places = new Places(folder);
    const problems = diagnostics.flatMap((d): Problem[] => {
      const at = places.locate(d) ?? fallback;
      if (!at) {
        complain(d.message);
        return [];
      }
      const severity = d.severity === "error" ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
      const diagnostic = new vscode.Diagnostic(at.range, d.fix ? `${d.message}\n${d.fix}` : d.message, severity);
      diagnostic.source = "pepcheck";
      diagnostic.code = d.code;
      diagnostic.relatedInformation = d.notes.map(
        (note) => new vscode.DiagnosticRelatedInformation(places.locate(note) ?? at, note.message),
      );
      return [{ uri: at.uri, diagnostic, schedule: d.schedule ? places.uri(d.schedule) : undefined }];
    });
    if (problems.length > 0) {
      this.bySubject.set(subject, problems);
      this.publish();
    } else if (this.bySubject.delete(subject)) {
      this.publish();
    }
  }

  /** Drops the problems of every subject that passes a test. */
  drop(outdated: (subject: string) => boolean): void {
    [...this.bySubject.keys()].filter(outdated).forEach((subject) => this.bySubject.delete(subject));
    this.publish();
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const here = this.distinct().filter(({ uri }) => uri.fsPath === document.uri.fsPath);
    return here.flatMap(({ diagnostic: { range }, schedule }) =>
      schedule
        ? [
            new vscode.CodeLens(range, {
              title: "Show the steps",
              command: "pepcheck.showSteps",
              arguments: [schedule],
            }),
            new vscode.CodeLens(range, {
              title: "Debug the failure",
              command: "pepcheck.debugFinding",
              arguments: [schedule],
            }),
          ]
        : [],
    );
  }

  dispose(): void {
    this.collection.dispose();
    this.changed.dispose();
  }

  /** Several tests can find one bug, and a search repeats the errors of a check. */
  private distinct(): Problem[] {
    const key = ({ uri, diagnostic: d }: Problem): string => JSON.stringify([uri.fsPath, d.range.start, d.message]);
    return [...new Map([...this.bySubject.values()].flat().map((problem) => [key(problem), problem])).values()];
  }

  private publish(): void {
    this.collection.clear();
    this.collection.set(this.distinct().map(({ uri, diagnostic }) => [uri, [diagnostic]]));
    this.changed.fire();
  }
}
