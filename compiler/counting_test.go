package compiler_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pepcheck/compiler/internal/runtest"
)

// countingPrelude gives each object a flag that shows use after its death, and a
// census that compares the living with the reachable: a plain mark phase, as the
// judge of the counts that lowering emits and leaves out.
const countingPrelude = `
[ThreadLocal] var living: int = 0;
[ThreadLocal] var marked: int = 0;
[ThreadLocal] var round: int = 0;

struct Item {
    var dead: bool;
    var seen: int;
    const next: Item;
    construct(next: Item) { this.next = live(next); living++; }
    destruct { live(this); dead = true; living--; }
    item(): Item { return live(this); }
}
trait Source { item(): Item; }
[Value] struct Inline {
    var held: Item;
    construct(held: Item) { this.held = held; }
    item(): Item { return held; }
    swap(other: Item): Item { var old = held; held = __null; held = live(other); return old; }
}
extend Item with Source;
extend Inline with Source;
enum Parcel { Nothing, Full(held: Item) }
struct Store {
    var held: Item;
    var inline: Inline;
    clear(): Item { held = __null; inline = Inline(__null); return __null; }
    pass(item: Item): Item { clear(); return live(item); }
}
live(item: Item): Item {
    if (item !== __null) { assert(!item.dead, "used after its death"); }
    return item;
}
first(a: Item, b: Item): Item { live(b); return live(a); }
rebind(a: Item, b: Item): Item { a = b; var c = a; return c; }
take([Move] a: Item): Item { return a.next; }
mark(item: Item) {
    while (live(item) !== __null && item.seen != round) { item.seen = round; marked++; item = item.next; }
}
census(roots: Item[]) {
    round++;
    marked = 0;
    for (var root in roots) { mark(root); }
    assert(marked == living, "an unreachable object lives");
}
flip(): bool { return ++round % 3 == 0; }
main() { body(); print(living); }
body() {
    var a: Item;
    var b: Item;
    var store = Store();
    var inline: Inline;
    var list = [a, b];
    var maybe: Item?;
    var parcel = Parcel.Nothing;
    var source: Source = inline;
    var thunk: () => Item = () => __default<Item>();
`

const census = `census([a, b, store.held, store.inline.held, inline.held, list[0], list[1], maybe.value_or(__null),
    match (parcel) { Full(p) => p, Nothing => a }, source.item(), thunk()]);
`

// In these forms, @E stands for an expression and @S for a statement.
var (
	leafForms = []string{"a", "b", "a", "b", "store.held", "store.inline.held", "inline.held", "list[0]", "list[1]",
		"Item(__null)", "Item(__null)", "store.clear()", "source.item()", "thunk()", "maybe.value_or(__null)"}
	expressionForms = []string{"Item(@E)", "Item(@E).next", "Item(@E).item()", "first(@E, @E)", "first(b = @E, a = @E)",
		"rebind(@E, @E)", "take(Item(Item(__null)))", "store.pass(@E)", "inline.swap(@E)", "store.inline.swap(@E)",
		"(a = @E)", "(b = @E)", "(store.held = @E)", "(list[1] = @E)", "(flip() ? @E : @E)", "(@E, @E).0", "[@E, @E][1]",
		"Inline(@E).held", "(match (parcel) { Full(p) => first(p, @E), Nothing => @E })",
		"(match (maybe) { Value(v) if @E !== v => v, else => @E })"}
	statementForms = []string{"a = @E;", "b = @E;", "live(@E);", "store.held = @E;", "list[0] = @E;", "(a, b) = (@E, @E);",
		"inline = Inline(@E);", "store.inline = inline;", "maybe = Optional<Item>.Value(@E);", "maybe = Optional<Item>.Empty;",
		"parcel = Parcel.Full(@E);", "parcel = Parcel.Nothing;", "source = Item(@E);", "source = Inline(@E);",
		"{ var captured = @E; thunk = () => captured; }", "{ var kept = @E; @S live(kept); }",
		"if (parcel is Full(bound)) { @S live(bound); }", "if (maybe is Value(bound)) { @S live(bound); } else { @S }",
		"if (source is Inline(bound)) { @S live(bound.held); }", "if (@E === @E || flip()) { @S }",
		"for (var each in [@E, @E]) { var inner = @E; if (flip()) { continue; } @S live(each); if (flip()) { break; } }",
		"if (round % 41 == 40) { var last = @E; return; }"}
)

func expand(random *rand.Rand, forms []string, depth int) string {
	parts := strings.Split(forms[random.IntN(len(forms))], "@")
	for i, part := range parts[1:] {
		forms := expressionForms
		if part[0] == 'S' {
			forms = statementForms
		} else if depth > 2 || random.IntN(2) == 0 {
			forms = leafForms
		}
		parts[i+1] = expand(random, forms, depth+1) + part[1:]
	}
	return strings.Join(parts, "")
}

func TestObjectsDieExactlyWhenUnreachable(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		text := countingPrelude
		for range 25 {
			text += expand(random, statementForms, 0) + "\n" + census
		}
		c := runtest.Case{Name: fmt.Sprint("seed ", seed), Path: "generated.pep", Text: text + "}\n", Want: runtest.Outcome{Stdout: "0\n"}}
		if !t.Run(c.Name, func(t *testing.T) { c.Check(t, run(t, c.Compile(t))) }) {
			t.Fatal(c.Text)
		}
	}
}
