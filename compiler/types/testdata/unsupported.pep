# Each feature that is not supported is named once, and hides the errors that may follow from it.

struct Vector<T, N> {}

uses() {
    var v: Vector<int, 4>; # error: SIMD vectors are not supported
}
