import [Vector] from simd;

uses() {
    var odd: Vector<int, 3>; # error: a lane count must be a power of two from 1 to 64, not '3'
    Vector<int, 4>().square_root(); # error: 'square_root' in 'Vector<int, 4>'
}
