export * from "square";

export enum Kind { Round, Flat }
count(): int { return SIDES; }
export count as corners;
label(n: int): String { return "of the module"; }
