import "shapes";
import "shapes" as s;
import [twice as doubled] from "util";

area(side: double): double { return side * side; }

uses() {
    var square: s.Square = Square(doubled(s.SIDES));
    print(area(square) + area(1.0) + square.perimeter() + s.corners());
    match (s.Kind.Round) { s.Kind.Round => {} Flat => {} }
}
