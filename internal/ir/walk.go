package ir

// Walk calls visit for each statement in body, and then for those inside it.
func Walk(body []Stmt, visit func(Stmt)) {
	for _, s := range body {
		visit(s)
		switch s := s.(type) {
		case *If:
			Walk(s.Then, visit)
			Walk(s.Else, visit)
		case *Block:
			Walk(s.Body, visit)
		}
	}
}

// Dst returns the local that s assigns whole, or nil.
func Dst(s Stmt) *Local {
	if slot := DstSlot(s); slot != nil {
		return *slot
	}
	return nil
}

// DstSlot returns the address of the Dst field of s, or nil if it has none.
func DstSlot(s Stmt) **Local {
	switch s := s.(type) {
	case *Move:
		return &s.Dst
	case *Load:
		return &s.Dst
	case *Binary:
		return &s.Dst
	case *Unary:
		return &s.Dst
	case *Convert:
		return &s.Dst
	case *Is:
		return &s.Dst
	case *New:
		return &s.Dst
	case *Call:
		return &s.Dst
	case *Invoke:
		return &s.Dst
	case *Builtin:
		return &s.Dst
	}
	return nil
}

// PlaceOf returns the place that s loads, stores or passes as `this`, or nil.
func PlaceOf(s Stmt) *Place {
	switch s := s.(type) {
	case *Load:
		return &s.Place
	case *Store:
		return &s.Place
	case *Call:
		return s.This
	}
	return nil
}

// ChangedRoot returns the local whose own storage s may change through a place, or nil.
func ChangedRoot(s Stmt) *Local {
	place := PlaceOf(s)
	if _, load := s.(*Load); load || place == nil || place.Local == nil || !place.WithinRoot() {
		return nil
	}
	return place.Local
}

// Operands calls visit with the address of each operand of s itself, the indices
// in its place included. The root of a place is not an operand.
func Operands(s Stmt, visit func(*Operand)) {
	if place := PlaceOf(s); place != nil {
		for i := range place.Path {
			if place.Path[i].Index != nil {
				visit(&place.Path[i].Index)
			}
		}
	}
	var list []Operand
	switch s := s.(type) {
	case *Move:
		visit(&s.Src)
	case *Store:
		visit(&s.Src)
	case *Binary:
		visit(&s.X)
		visit(&s.Y)
	case *Unary:
		visit(&s.X)
	case *Convert:
		visit(&s.X)
	case *Is:
		visit(&s.X)
	case *New:
		list = s.Fields
	case *Seal:
		visit(&s.X)
	case *Retain:
		visit(&s.X)
	case *Release:
		visit(&s.X)
	case *Call:
		list = s.Args
	case *Invoke:
		visit(&s.F)
		list = s.Args
	case *Builtin:
		list = s.Args
	case *Label:
		visit(&s.X)
	case *If:
		visit(&s.Cond)
	case *Return:
		if s.Value != nil {
			visit(&s.Value)
		}
	case *Fail:
		visit(&s.Message)
	}
	for i := range list {
		visit(&list[i])
	}
}

// Uses calls visit for each local that s itself needs a value in: its operands
// and the root of its place. A Store to a place without a path needs none there,
// unless the root is ByRef.
func Uses(s Stmt, visit func(*Local)) {
	if place := PlaceOf(s); place != nil && place.Local != nil {
		if _, store := s.(*Store); !store || len(place.Path) > 0 || place.Local.ByRef {
			visit(place.Local)
		}
	}
	Operands(s, func(operand *Operand) {
		if local, ok := (*operand).(*Local); ok {
			visit(local)
		}
	})
}
