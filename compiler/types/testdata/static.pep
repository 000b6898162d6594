# Mistakes in static blocks and in the arguments of attributes.
[Attribute] struct Key { const text: String; const weight: int = 2; }

struct Point {
    [Key] var a: int; # error: attribute 'Key' needs its argument 'text'
    [Key(3)] var b: int; # error: 'text' of attribute 'Key' needs a constant of type 'String'
    [Key("c", 1, 2)] var c: int; # error: too many arguments to attribute 'Key'
    [Key("d", wieght = 1)] var d: int; # error: attribute 'Key' has no argument named 'wieght'
    [Key("e", text = "e")] var e: int; # error: argument 'text' is given twice
}

[Test] [ShouldPanic(3)] t() {} # error: 'message' of attribute 'ShouldPanic' needs a string
[Unsafe("overflwo")] u() {} # error: unknown check "overflwo"
[Alias("n")] v(count: int) {} # error: attribute 'Alias' needs its argument 'parameter'
[Shared(true)] struct S {} # error: too many arguments to attribute 'Shared'
[Equatable(ordered = 1)] struct E {} # error: needs 'true' or 'false'

trait Named {}
extend S with Named;
extend S with Named; # error: 'S' already conforms to trait 'Named'

only_numbers<T>() {
    static { reflect.assert(!reflect.is_struct<T>(), $"no {reflect.name<T>()}"); } # error: no Point
}

f(total: int, flag: bool) {
    only_numbers<int>();
    only_numbers<Point>();
    reflect.name<int>(); # error: 'reflect' can be used only in a 'static' block
    static (flag) {
        print(total); # error: 'total' is a runtime value; add it to the static block's capture list
        flag = total > 0;
        if (flag) { print(total); } # error: 'total' is a runtime value
        var n = 0;
        n += flag; # error: 'n' is a compile-time variable
        for (var field in reflect.properties<Point>()) {
            if (flag) { break; } # error: cannot leave a compile-time loop
            print(field); # error: 'field' exists only while compiling
        }
        reflect.cases<Point>(); # error: 'cases' needs an enum
        reflect.fields<String>(); # error: only available in the file that declares
        reflect.methods<Point>(); # error: 'reflect' has no function 'methods'
        reflect.build_option("NONE"); # error: the build option 'NONE' is not defined
        while (true) {} # error: taken to be endless
    }
}

static { print(1); } # error: cannot emit code
