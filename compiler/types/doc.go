// Package types checks a Pepper program and turns it into a typed tree in which
// nothing is left to look up.
//
// # The tree
//
// Program, Func and Type (program.go, type.go) and the statements, expressions
// and patterns of tree.go are the output. What always holds, if no error was
// reported:
//   - It is monomorphised. A generic has one Type or Func per list of arguments.
//   - Every operand has exactly the type its place needs; conversions are nodes.
//     Every call has one argument per parameter.
//   - Operators on structs, properties, indexers, for loops, `?`, interpolation,
//     collection literals, ranges, compound assignment, destructuring, derived
//     equality, hashing and text, and the methods of enums have become calls,
//     loops and temporaries. Each node keeps the span of what it was made from.
//   - Void is an ordinary type here: locals, fields and arguments may have it.
//   - A body may run off its end, and then returns the zero value.
//   - Expression nodes are not shared, apart from Const.
//
// # The checker
//
// Generics are specialised on demand, as in C++. Checking starts from the user's
// declarations that are not generic, and each use of a function queues its body.
// The standard library is touched only where the program reaches it. Trait
// methods are specialised for the pairs of a method that is called through a
// trait value and a type that is converted to that trait. Once the queue is
// empty, one pass infers which methods change their [Value] receiver.
// Outline (like.go) leaves out the library's bodies that would only repeat another's check.
//
// An expression with an error gets the type Invalid, which fits everywhere, so
// that one mistake gives one message.
package types
