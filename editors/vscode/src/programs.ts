// Exploring and debugging a main function.

import * as path from "node:path";
import * as vscode from "vscode";
import { ask, capture, folderOf, unlinked } from "./binary";
import { debugFinding, launch, showPage } from "./findings";
import { Places } from "./places";
import type { Problems } from "./problems";
import { asDiagnostic, headline, type Diagnostic, type Report } from "./report";

/** Puts links above main, as the file was last saved. */
export function mainLinks(saved: vscode.Event<void>): vscode.CodeLensProvider {
  return {
    onDidChangeCodeLenses: saved,
    async provideCodeLenses({ uri }, token) {
      const folder = folderOf(uri);
      const listing = await ask(folder, "list", [uri.fsPath], token).catch(() => undefined); // a check says why
      return (listing?.programs ?? []).flatMap(({ line }) => {
        const range = new vscode.Range(line - 1, 0, line - 1, 0);
        return [
          new vscode.CodeLens(range, { title: "Explore", command: "pepcheck.explore", arguments: [uri] }),
          new vscode.CodeLens(range, { title: "Debug", command: "pepcheck.debugProgram", arguments: [uri] }),
        ];
      });
    },
  };
}

export function debugProgram(file: vscode.Uri): Promise<void> {
  return launch(file, { name: path.basename(file.fsPath), program: file.fsPath });
}

/** Returns what a search adds to the warnings of a check. */
export function problemsOf(report: Report): Diagnostic[] {
  return [
    ...report.findings.map(asDiagnostic),
    ...report.diagnostics.filter((d) => d.severity === "error" || d.schedule),
  ];
}

export async function explore(problems: Problems, file = vscode.window.activeTextEditor?.document.uri): Promise<void> {
  if (!file) {
    throw new Error("Open the Pepper file to explore.");
  }
  await vscode.workspace.saveAll();
  const folder = folderOf(file);
  const name = path.basename(file.fsPath);
  const program = path.relative(folder.fsPath, file.fsPath).replace(/^-/, "./-"); // not a flag
  const [report, html] = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: unlinked(`Exploring ${name}`), cancellable: true },
    (_progress, token) => capture((page) => ask(folder, "explore", ["--html", page, program], token)),
  );
  problems.set(
    `search ${file.fsPath}`,
    folder,
    problemsOf(report),
    new vscode.Location(file, new vscode.Position(0, 0)),
  );

  const schedule = report.findings[0]?.schedule;
  const buttons = [
    ...(html ? [{ title: "Show the Page", act: async () => showPage(`Report on ${name}`, html) }] : []),
    ...(schedule ? [{ title: "Debug the Failure", act: () => debugFinding(new Places(folder).uri(schedule)) }] : []),
  ];
  const assumed = report.assumptions.length > 0 ? ` Assuming: ${report.assumptions.join("; ")}.` : "";
  const message = unlinked(`${name}: ${headline(report)}.${assumed}`);
  const passed = report.verdict === "verified" || report.verdict === "bounded";
  const show = passed ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  await (await show(message, ...buttons))?.act();
}
