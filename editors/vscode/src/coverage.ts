import * as vscode from "vscode";
import type { Places } from "./places";

/** One file's coverage, with the lines that the editor asks for when it shows that file. */
export class Coverage extends vscode.FileCoverage {
  constructor(
    uri: vscode.Uri,
    readonly lines: vscode.StatementCoverage[],
  ) {
    super(uri, new vscode.TestCoverageCount(lines.filter((line) => line.executed).length, lines.length));
  }
}

/** Reads the line records of an LCOV file. */
export function readCoverage(lcov: string, places: Places): Coverage[] {
  return lcov.split(/^end_of_record$/m).flatMap((record) => {
    const file = /^SF:(.+)$/m.exec(record)?.[1];
    const lines = [...record.matchAll(/^DA:(\d+),(\d+)/gm)].map(
      ([, line, hits]) => new vscode.StatementCoverage(Number(hits) > 0, new vscode.Position(Number(line) - 1, 0)),
    );
    return file ? [new Coverage(places.uri(file), lines)] : [];
  });
}
