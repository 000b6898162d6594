import { readFileSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Place } from "./report";

/** Turns the places of one report, which count bytes, into the editor's, which count UTF-16 units. */
export class Places {
  private readonly files = new Map<string, string[] | undefined>();

  constructor(private readonly folder: vscode.Uri) {}

  uri(file: string): vscode.Uri {
    return vscode.Uri.file(path.resolve(this.folder.fsPath, file));
  }

  /**
   * Returns a range within one line, to its end if the place has no length. There is none for a place
   * that cannot be opened, such as one in the library that is built into pepcheck.
   */
  locate(place: Place): vscode.Location | undefined {
    const uri = this.uri(place.file);
    const line = place.file ? this.lines(uri.fsPath)?.[place.line - 1] : undefined;
    if (line === undefined) {
      return undefined;
    }
    const units = (bytes: number): number => Buffer.from(line).toString("utf8", 0, bytes).length;
    const offset = (place.column ?? 1) - 1;
    const end = place.length ? units(offset + place.length) : line.length;
    return new vscode.Location(uri, new vscode.Range(place.line - 1, units(offset), place.line - 1, end));
  }

  private lines(file: string): string[] | undefined {
    if (!this.files.has(file)) {
      try {
        this.files.set(file, new TextDecoder().decode(readFileSync(file)).split(/\r?\n/));
      } catch {
        this.files.set(file, undefined);
      }
    }
    return this.files.get(file);
  }
}
