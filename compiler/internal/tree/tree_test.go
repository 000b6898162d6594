package tree_test

import (
	"os"
	"reflect"
	"slices"
	"testing"

	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/internal/typed"
	"pepcheck/compiler/types"
)

// inside finds by reflection the nodes that the exported fields of v hold, directly
// or in lists, arms and patterns.
func inside(v reflect.Value) (nodes []tree.Node) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		switch x := v.Interface().(type) {
		case tree.Node:
			return []tree.Node{x}
		case *types.Arm, types.Pattern:
			return inside(v.Elem())
		}
	case reflect.Slice:
		for i := range v.Len() {
			nodes = append(nodes, inside(v.Index(i))...)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Name != "Loop" { // which leads outwards
				nodes = append(nodes, inside(value)...)
			}
		}
	}
	return nodes
}

func TestChildrenAreAllThatANodeHolds(t *testing.T) {
	kinds := map[reflect.Type]bool{}
	check := func(n tree.Node) {
		kinds[reflect.TypeOf(n)] = true
		var got []tree.Node
		tree.Children(n, func(child tree.Node) { got = append(got, child) })
		want := inside(reflect.ValueOf(n).Elem())
		if len(got) != len(want) || slices.ContainsFunc(want, func(child tree.Node) bool { return !slices.Contains(got, child) }) {
			t.Fatalf("%s: a %T has the children %v, want %v", n.Pos().Position(), n, got, want)
		}
	}
	for _, name := range []string{"core", "threads", "types"} {
		path := "../../types/testdata/accept_" + name + ".pep"
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range typed.Program(t, path, string(text)).Funcs {
			tree.Walk(f.Body, check)
		}
	}
	if len(kinds) < 28 {
		t.Errorf("the programs have only %d kinds of node", len(kinds))
	}
}
