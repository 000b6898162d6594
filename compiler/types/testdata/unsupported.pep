# Each feature that is not supported is named once, and hides the errors that may follow from it.

extern int abs(int n); # error: C calls are not supported
extern int getpid();

struct Vector<T, N> {}

uses() {
    var p: __ptr<int>; # error: raw pointers are not supported
    var q = unsafe_cast<long>(p);
    var v: Vector<int, 4>; # error: SIMD vectors are not supported
    print(abs(1));
}

addresses() { Uri.encode("a b"); } # error: URIs are not supported
