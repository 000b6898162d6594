package scenario

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/sched"
)

// A subject is what a harness can do with a type, going by its declaration.
type subject struct {
	name      string // with its type arguments
	construct slot
	methods   []method
	skipped   []string // the methods that are left out, each with the reason

	values   int
	meanings map[string]syntax.Type // of the type's parameters, and of aliases
	fields   map[string]syntax.Type
}

type method struct {
	name  string
	calls slot

	// It may tell what the object holds: by a result, or by waiting if it takes nothing.
	observes bool
}

// newSubject finds the type that spec names, as in "Ring", "Ring<long>" or "Ring<long>(4)".
func newSubject(declarations []syntax.Decl, spec string, values int) (*subject, error) {
	name, _, constructed := strings.Cut(spec, "(")
	bare, arguments, specialised := strings.Cut(strings.TrimSpace(name), "<")
	s := &subject{name: strings.TrimSpace(name), values: values, meanings: map[string]syntax.Type{}, fields: map[string]syntax.Type{}}
	declaration, members, err := s.find(declarations, bare)
	if err != nil {
		return nil, err
	}
	given := strings.Split(strings.TrimSuffix(arguments, ">"), ",")
	if !specialised && declaration.TypeParams != nil {
		given = slices.Repeat([]string{"int"}, len(declaration.TypeParams))
		s.name += "<" + strings.Join(given, ", ") + ">"
	}
	for i, p := range declaration.TypeParams[:min(len(given), len(declaration.TypeParams))] {
		s.meanings[p.Name.Text] = &syntax.NamedType{Path: syntax.Path{{Text: strings.TrimSpace(given[i])}}}
	}
	for _, member := range members {
		if field, ok := member.(*syntax.Var); ok {
			s.fields[field.Name.Text] = field.Type
		}
	}
	constructors := s.addMembers(members)
	if constructed {
		constructors = []string{spec[len(name):]}
	}
	if constructors == nil {
		return nil, fmt.Errorf("no constructor of '%s' takes only numbers, bools, strings and functions of those; give its arguments, as in --type '%s(...)'", bare, bare)
	}
	for _, arguments := range constructors {
		s.construct = append(s.construct, s.name+arguments)
	}
	return s, nil
}

// find returns the struct of this name, and its members with those of its extensions.
func (s *subject) find(declarations []syntax.Decl, name string) (found *syntax.Struct, members []syntax.Decl, err error) {
	var others []string
	for _, d := range declarations {
		switch d := d.(type) {
		case *syntax.Struct:
			if d.Name.Text == name && found == nil {
				found, members = d, append(members, d.Members...)
			} else if d.Attrs.Has("Shared") {
				others = append(others, d.Name.Text)
			}
		case *syntax.Extend:
			if target, ok := d.Target.(*syntax.NamedType); ok && target.Path.Last().Text == name {
				members = append(members, d.Members...)
			}
		case *syntax.Alias:
			s.meanings[d.Name.Text] = d.Type
		}
	}
	switch {
	case found == nil && others != nil:
		return nil, nil, fmt.Errorf("the program declares no struct '%s'; its [Shared] ones are %s", name, strings.Join(others, ", "))
	case found == nil:
		return nil, nil, fmt.Errorf("the program declares no struct '%s'", name)
	case !found.Attrs.Has("Shared"):
		return nil, nil, fmt.Errorf("'%s' is not [Shared], so only one thread can call it", name)
	}
	return found, members, nil
}

// addMembers fills in the methods, and returns the argument lists of the
// constructor that needs the fewest.
func (s *subject) addMembers(members []syntax.Decl) (constructors []string) {
	declared := false
	for _, member := range members {
		name := member.Head().Name.Text
		if strings.HasPrefix(name, "_") {
			continue
		}
		switch d := member.(type) {
		case *syntax.Property:
			if !d.Static && !d.Stored {
				s.methods = append(s.methods, method{name, slot{"{ var result = subject." + name + "; }"}, true})
			}
		case *syntax.Func:
			switch lists := s.argumentLists(d); {
			case d.Kind == syntax.Constructor:
				if declared = true; lists != nil && (constructors == nil || len(lists) < len(constructors)) {
					constructors = lists
				}
			case d.Static || d.Kind == syntax.Destructor:
			case lists == nil || d.Kind == syntax.Operator || d.TypeParams != nil:
				s.skip(name, "no call of it can be made up")
			default:
				m := method{name: name, observes: d.Result != nil || len(d.Params) == 0}
				for _, list := range lists {
					m.calls = append(m.calls, "subject."+name+list+";")
				}
				s.methods = append(s.methods, m)
			}
		}
	}
	if !declared {
		return []string{"()"}
	}
	return constructors
}

func (s *subject) skip(name, reason string) {
	s.methods = slices.DeleteFunc(s.methods, func(m method) bool { return m.name == name })
	s.skipped = append(s.skipped, fmt.Sprintf("'%s' is not called: %s", name, reason))
}

// maxVaried is how many parameters take every value; the rest take only the first.
const maxVaried = 3

// argumentLists returns the ways to call f, as "(1, true)"; nil if there are none.
func (s *subject) argumentLists(f *syntax.Func) []string {
	lists := []string{""}
	for i, p := range f.Params {
		t := p.Type
		if p.Field {
			t = s.fields[p.Name.Text]
		}
		literals := s.literals(t)
		if function, ok := s.resolve(t).(*syntax.FuncType); ok && f.Kind == syntax.Constructor {
			literals = s.closures(function)
		}
		if p.Default != nil && (literals == nil || f.Kind == syntax.Constructor) {
			break
		} else if literals == nil {
			return nil
		} else if i >= maxVaried {
			literals = literals[:1]
		}
		var longer []string
		for _, list := range lists {
			for _, literal := range literals {
				longer = append(longer, list+", "+literal)
			}
		}
		lists = longer
	}
	for i, list := range lists {
		lists[i] = "(" + strings.TrimPrefix(list, ", ") + ")"
	}
	return lists
}

// resolve follows aliases and type parameters.
func (s *subject) resolve(t syntax.Type) syntax.Type {
	for range len(s.meanings) { // aliases may form a cycle
		if meaning := s.meanings[nameOf(t)]; meaning != nil {
			t = meaning
		}
	}
	return t
}

// nameOf is "" for a type that is not a name.
func nameOf(t syntax.Type) string {
	if named, ok := t.(*syntax.NamedType); ok {
		return named.Path.Last().Text
	}
	return ""
}

// closures returns a function to try for a constructor's parameter, if it can make one
// up. That gives back a parameter of its result's type, so that different arguments give
// different results, or else a constant.
func (s *subject) closures(t *syntax.FuncType) []string {
	result := nameOf(s.resolve(t.Result))
	var params []string
	body := ""
	if result == "void" || t.Result == nil {
		body = "{}"
	} else if constants := s.literals(t.Result); constants != nil {
		body = constants[len(constants)-1]
	}
	for i, p := range slices.Backward(t.Params) {
		if params = slices.Insert(params, 0, "x"+strconv.Itoa(i+1)); s.literals(p) != nil && nameOf(s.resolve(p)) == result {
			body = params[0]
		}
	}
	if body == "" || t.Extern {
		return nil
	}
	return []string{"(" + strings.Join(params, ", ") + ") => " + body}
}

// literals returns the values to try for a parameter of type t.
func (s *subject) literals(t syntax.Type) (literals []string) {
	name := nameOf(s.resolve(t))
	for i := range s.values {
		switch name {
		case "bool":
			return []string{"false", "true"}
		case "String":
			literals = append(literals, strconv.Quote(string(rune('a'+i))))
		case "float", "double", "f32", "f64":
			literals = append(literals, strconv.Itoa(i+1)+".0")
		case "char", "short", "int", "long", "byte", "ushort", "uint", "ulong", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64":
			literals = append(literals, strconv.Itoa(i+1))
		}
	}
	return literals
}

// keep leaves out the methods that are not named, unless none is.
func (s *subject) keep(names []string) error {
	if names == nil {
		return nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(s.methods, func(m method) bool { return m.name == name }) {
			return fmt.Errorf("'%s' has no method '%s' that can be called; it has %s", s.name, name, strings.Join(s.names(), ", "))
		}
	}
	s.methods, s.skipped = slices.DeleteFunc(s.methods, func(m method) bool { return !slices.Contains(names, m.name) }), nil
	return nil
}

func (s *subject) names() (names []string) {
	for _, m := range s.methods {
		names = append(names, m.name)
	}
	return slices.Compact(names)
}

// plan returns the scenarios in which the threads make these numbers of calls.
func (s *subject) plan(shape []int) *plan {
	var calls slot
	for _, m := range s.methods {
		calls = append(calls, m.calls...)
	}
	p := &plan{typeName: s.name, construct: s.construct}
	for _, count := range shape {
		p.threads = append(p.threads, slices.Repeat([]slot{calls}, count))
	}
	return p
}

// observed is plan with a last observation: after the joins, any one call that may tell
// what the object holds, made once more than all the threads' calls. That empties a
// collection, and shows an item too many or too few.
func (s *subject) observed(shape []int) *plan {
	p, times := s.plan(shape), min(sum(shape)+1, sched.MaxMarks-sum(shape))
	for _, m := range s.methods {
		for _, call := range m.calls {
			if m.observes && times > 0 {
				p.last = append(p.last, strings.TrimSpace(strings.Repeat(call+" ", times)))
			}
		}
	}
	return p
}
