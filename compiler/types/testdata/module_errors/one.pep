export const BOTH = 1;
export struct Clash {}
hidden() {}
extend int { secret() {} }
