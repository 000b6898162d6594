# Generics and traits.

trait Sized { size(): int; static unit(): this; }
trait Named { size(): int; label(): String { return secret; } } # error: use of undeclared identifier 'secret'
trait Shared {} # error: 'Shared' is a built-in constraint

struct Disk { var secret: String; size(): int { return 1; } static unit(): Disk { return Disk(); } }
extend Disk with Sized, Named;
struct Tape { size(): long { return 1; } }
extend Tape with Sized; # error: 'Tape' does not implement 'size', required by trait 'Sized' # note: different signature
extend Tape with Disk; # error: 'Disk' is not a trait
struct Cloud {}
trait Counted { count(): int; }
extend int with Counted { count(): int { return this; } }

struct Shelf<T: Sized> {
    var item: T;
    peek() { print(item.secret); } # error: no member named 'secret' in 'T' # note: offers only what its constraints declare
}

measure<T: Sized>(x: T): int { return x.size(); }
loose<T>(x: T) { x.missing(); } # error: no member named 'missing' in 'int' # note: 'loose<int>' is required here
unused<T>(x: T) { x.missing(); }

once<T: Named, U: Sized & Named>(x: T, y: U) {
    var made = T(); # error: cannot construct 'T'
    measure(x); # error: 'T' does not conform to trait 'Sized', required by 'T' in 'measure'
    var shelf: Shelf<T>; # error: 'T' does not conform to trait 'Sized', required by 'T' in 'Shelf'
    y.size(); # error: 'size' is declared by both 'Sized' and 'Named'
    var disk: Disk = x; # error: cannot initialize variable 'disk' of type 'Disk' with a value of type 'T'
    var sum = x + x; # error: invalid operands to '+'
}

extend Shelf<T: Named> {
    both(): String { T.unit(); return item.label(); }
    neither() { item.weigh(); } # error: no member named 'weigh' in 'T'
}

wrap<T>(item: T): Shelf<T> { return __null; } # error: 'T' does not conform to 'Sized', required by 'T' in 'Shelf' # note: add the constraint: 'T: Sized'
forward<T>(item: T) { measure<T>(item); } # error: 'T' does not conform to 'Sized', required by 'T' in 'measure'

uses(sized: Sized) {
    forward(wrap(Disk()).item);
    forward(Disk());
    loose(1);
    loose(2.5);
    measure(Cloud()); # error: 'Cloud' does not conform to trait 'Sized', required by 'T' in 'measure'
    measure(sized); # error: 'Sized' does not conform to trait 'Sized'
    var shelf = Shelf<Cloud>(); # error: 'Cloud' does not conform to trait 'Sized', required by 'T' in 'Shelf'
    var bare = Shelf(); # error: wrong number of type arguments for 'Shelf': expected 1, have 0
    var number: Counted = 1; # error: cannot initialize variable 'number' # note: only structs and enums
    sized = Cloud(); # error: cannot assign a value of type 'Cloud' # note: extend Cloud with Sized
    Sized.unit(); # error: 'unit' cannot be called through a value of trait 'Sized'
    var disk = sized as Disk; # error: cannot cast a value of type 'Sized' to 'Disk' # note: as?
    var cloud = sized is Cloud; # error: 'Cloud' does not conform to trait 'Sized'
    Set<Cloud>().insert(Cloud()); # error: invalid operands to '<': 'Cloud' and 'Cloud' # note: needed here
}

# The types that a signature names must exist, even if nothing specialises it.
struct Spare<T> {
    var items: Arary<T>; # error: unknown type name 'Arary'
    var own: Spare;
    pair<U>(with_: (T, U), make: () => Lost): this {} # error: unknown type name 'Lost'
}
enum Either<A, B> { Left(a: A), Right(b: C[]) } # error: unknown type name 'C'
extend Spare<V> { other(value: V): T {} } # error: unknown type name 'T'
type Many<T> = Lots<T>; # error: unknown type name 'Lots'
never_called<T>(value: T, count: integer) {} # error: unknown type name 'integer'
