export const BOTH = 1;
export struct Clash {}
hidden() {}
extend int { secret() {} }
export struct Dial {}
trait Turns { turn(): int; }
extend Dial with Turns { turn(): int { return 1; } }
