# Imports, the order of module variables, and conditional code.
import "modules/shapes";
import "modules/greet" as greet;
import [announce as say] from "modules/greet";

const own = say("importer second"); # out: imported first # out: importer second

[BuildOption("ABSENT")]
flavour(): String { return not_checked(); }

[Target(!BuildOption(ABSENT))]
flavour(): String { return "plain"; }

[Test]
dropped() { not_checked(); }

main() {
    print(Square().area() + greet.imported + own); # out: 11
    print(match (4) { greet.LIMIT => "limit", else => "other" }); # out: limit
    print(flavour()); # out: plain
}
