// One run of some tests, from the editor's request to their results.

import * as path from "node:path";
import * as vscode from "vscode";
import { ask, capture, folderOf, messageOf } from "./binary";
import { readCoverage } from "./coverage";
import { debugFinding, launch } from "./findings";
import { Places } from "./places";
import type { Problems } from "./problems";
import { problemsOf } from "./programs";
import { account, asDiagnostic, label, type Diagnostic, type Report, type Suite } from "./report";

export function testID(file: vscode.Uri, name: string): string {
  return `${file.fsPath}#${name}`;
}

/** The description of a test that has none. The editor would take undefined as no change. */
export const noVerdict = "";

interface Test {
  item: vscode.TestItem;
  file: vscode.Uri;
}

export class Run {
  private readonly run: vscode.TestRun;
  private readonly tests: Test[];
  private firstSchedule?: vscode.Uri;

  constructor(
    controller: vscode.TestController,
    private readonly request: vscode.TestRunRequest,
    private readonly token: vscode.CancellationToken,
    private readonly problems: Problems,
  ) {
    const under = (item: vscode.TestItem): Test[] => {
      if (request.exclude?.includes(item) || !item.uri) {
        return [];
      }
      return item.parent ? [{ item, file: item.uri }] : [...item.children].flatMap(([, child]) => under(child));
    };
    this.tests = (request.include ?? [...controller.items].map(([, item]) => item)).flatMap(under);
    this.run = controller.createTestRun(request);
  }

  /** Debugging follows the first failure, and without one starts the first test from its beginning. */
  async perform(): Promise<void> {
    try {
      for (const { item } of this.tests) {
        item.description = noVerdict;
        this.run.enqueued(item);
      }
      for (const batch of this.batches()) {
        await this.explore(batch);
      }
    } finally {
      this.run.end();
    }
    const [first] = this.tests;
    if (
      first &&
      this.request.profile?.kind === vscode.TestRunProfileKind.Debug &&
      !this.token.isCancellationRequested
    ) {
      const name = first.item.label;
      await (this.firstSchedule
        ? debugFinding(this.firstSchedule)
        : launch(first.file, { name, program: first.file.fsPath, test: name }));
    }
  }

  private get measuresCoverage(): boolean {
    return this.request.profile?.kind === vscode.TestRunProfileKind.Coverage;
  }

  /** A process for each file shows results as they come. Coverage takes one for a whole folder, to add it up. */
  private batches(): Iterable<Test[]> {
    const batches = new Map<string, Test[]>();
    for (const test of this.tests) {
      const key = (this.measuresCoverage ? folderOf(test.file) : test.file).fsPath;
      const batch = batches.get(key) ?? [];
      batch.push(test);
      batches.set(key, batch);
    }
    return batches.values();
  }

  private async explore(tests: Test[]): Promise<void> {
    if (!tests[0] || this.token.isCancellationRequested) {
      return;
    }
    const folder = folderOf(tests[0].file);
    const places = new Places(folder);
    const files = new Set(tests.map(({ file }) => path.relative(folder.fsPath, file.fsPath)));
    const names = new Set(tests.map(({ item }) => item.label)); // identifiers, which match only themselves
    const args = [`--run=^(${[...names].join("|")})$`, "--", ...files];
    tests.forEach(({ item }) => this.run.started(item));
    try {
      const [suite, lcov] = await capture((file) =>
        ask(folder, "test", this.measuresCoverage ? ["--coverage", file, ...args] : args, this.token),
      );
      this.show(tests, suite, places);
      readCoverage(lcov ?? "", places).forEach((file) => this.run.addCoverage(file));
    } catch (error) {
      if (!(error instanceof vscode.CancellationError)) {
        tests.forEach(({ item }) => this.run.errored(item, new vscode.TestMessage(messageOf(error))));
      }
      throw error;
    }
  }

  private show(tests: Test[], suite: Suite, places: Places): void {
    const reports = new Map(suite.tests?.map((report) => [testID(places.uri(report.file), report.name), report]));
    const errors = suite.diagnostics.filter((d) => d.severity === "error");
    for (const test of tests) {
      const report = reports.get(test.item.id);
      if (report) {
        this.showReport(test, report, places);
      } else if (errors.length > 0) {
        this.run.errored(
          test.item,
          errors.map((d) => messageFor(d, [], test, places)),
        );
      } else {
        this.run.skipped(test.item); // this build leaves it out, or the run was cancelled
      }
    }
  }

  private showReport(test: Test, report: Report, places: Places): void {
    const { item, file } = test;
    const lines = account(report);
    const milliseconds = report.stats.seconds * 1000;
    item.description = label(report);
    this.run.appendOutput(`${item.label}: ${lines.map(inert).join("\r\n")}\r\n`, undefined, item);
    this.problems.set(`search ${item.id}`, folderOf(file), problemsOf(report), locationOf(test));
    if (report.verdict === "verified" || report.verdict === "bounded") {
      this.run.passed(item, milliseconds);
    } else if (report.findings[0]) {
      this.firstSchedule ??= places.uri(report.findings[0].schedule);
      const messages = report.findings.map((f) => messageFor(asDiagnostic(f), lines.slice(1), test, places));
      this.run.failed(item, messages, milliseconds);
    } else {
      const errors = problemsOf(report).map((d) => messageFor(d, [], test, places));
      this.run.errored(item, [new vscode.TestMessage(lines.join("\n")), ...errors], milliseconds);
    }
  }
}

function locationOf({ item, file }: Test): vscode.Location {
  return new vscode.Location(file, item.range ?? new vscode.Position(0, 0));
}

function messageFor(d: Diagnostic, details: string[], test: Test, places: Places): vscode.TestMessage {
  const notes = d.notes.map((note) => `  ${note.message} at ${note.file}:${note.line}`);
  const message = new vscode.TestMessage([d.message, ...notes, ...details].join("\n"));
  message.location = places.locate(d) ?? locationOf(test);
  return message;
}

/** A run's output goes to a terminal, which would obey the control characters in a program's messages. */
function inert(line: string): string {
  return line.replace(/\p{Cc}/gu, (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
