// The parts of pepcheck's JSON that the extension reads. docs/formats.md defines them.

export type Verdict = "verified" | "bounded" | "bug" | "inconclusive" | "rejected" | "clean";

/** Lines and columns count from 1, and columns and lengths in bytes. Line 0 is nowhere. */
export interface Place {
  file: string;
  line: number;
  column?: number;
  length?: number;
}

export interface Note extends Place {
  message: string;
}

export interface Diagnostic extends Note {
  severity: "error" | "warning";
  code: string;
  fix?: string;
  notes: Note[];
  schedule?: string;
}

export interface Wait extends Place {
  thread: string;
  op: string;
  object: string;
  holds?: (Place & { object: string })[];
}

export interface Finding extends Note {
  kind: string;
  schedule: string;
  waits?: Wait[];
  needs?: string[];
}

export interface Report {
  verdict: Verdict;
  bound?: number;
  reason?: string;
  diagnostics: Diagnostic[];
  findings: Finding[];
  assumptions: string[];
  covered?: string[];
  advice?: string[];
  stats: { seconds: number };
}

export interface EntryPoint extends Place {
  name: string;
}

export interface Suite {
  diagnostics: Diagnostic[];
  /** Missing where the command line was refused. */
  tests?: (Report & EntryPoint)[];
}

/** A refusal has only diagnostics. */
export interface Listing {
  programs?: EntryPoint[];
  tests?: EntryPoint[];
  diagnostics?: Diagnostic[];
}

/** Names a verdict in a word or two. Only a proof is called one. */
export function label(report: Report): string {
  switch (report.verdict) {
    case "verified":
      return "proved";
    case "bounded":
      return `bounded (${report.bound})`;
    case "bug":
      return report.findings[0]?.kind ?? "failed";
    case "inconclusive":
    case "rejected":
    case "clean":
      return report.verdict;
  }
}

/** Gives a verdict with its reason. */
export function headline(report: Report): string {
  const reason = report.findings[0]?.message ?? report.reason;
  return reason ? `${label(report)}: ${reason}` : label(report);
}

/** Gives the headline, and under it all that the verdict rests on. */
export function account(report: Report): string[] {
  const details = [
    ...report.findings.flatMap((finding) => finding.needs ?? []),
    ...(report.covered ?? []).map((covered) => `covered: ${covered}`),
    ...report.assumptions.map((assumption) => `assuming: ${assumption}`),
    ...(report.advice ?? []),
  ];
  return [headline(report), ...details.map((detail) => `  ${detail}`)];
}

/** Shows a bug as a diagnostic, whose notes say who holds what and who waits where. */
export function asDiagnostic(finding: Finding): Diagnostic {
  const notes = (finding.waits ?? []).flatMap((wait) => [
    ...(wait.holds ?? []).map((hold) => ({ ...hold, message: `${wait.thread} holds ${hold.object}` })),
    { ...wait, message: `${wait.thread} waits in ${wait.object ? `${wait.object}.` : ""}${wait.op}()` },
  ]);
  return { ...finding, severity: "error", code: finding.kind, message: `${finding.kind}: ${finding.message}`, notes };
}
