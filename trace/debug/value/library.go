package value

import (
	"iter"
	"strconv"

	"pepcheck/internal/ir"
)

// library reads those of the library's types whose fields are not what they mean.
func (p place) library() (Value, bool) {
	switch name := baseName(p.typ); name {
	case "String", "StringConstant", "StringBuilder":
		return p.field("_text").read(), true
	case "Array":
		return p.slice("", 0, p.length()), true
	case "ArrayView":
		return p.field("_array").slice("", int(p.field("_start").Uint()), int(p.field("_end").Uint())), true
	case "MutableArrayView":
		return p.field("_view").read(), true
	case "Deque":
		return p.field("_slots").slice(name, int(p.field("_head").Uint()), p.field("_slots").length()), true
	case "PriorityQueue":
		return p.field("_heap").slice(name, 0, p.field("_heap").length()), true
	case "HashMap":
		return mapOf(p.hashed()), true
	case "OrderedMap":
		return mapOf(p.field("_map").hashed()), true
	case "Map":
		return mapOf(p.sorted()), true
	case "HashSet":
		return setOf(p.hashed()), true
	case "Set":
		return setOf(p.field("_map").sorted()), true
	case "Channel":
		return p.field("_cell").owned().queue(), true
	case "Duration", "Instant", "SystemTime":
		return p.timeOf(name), true
	case "Atomic":
		return wrap(name, p.field("_value").newest()), true
	case "Mutex":
		return wrap(name, p.field("_lock").owned().read()), true
	case "RwLock":
		return wrap(name, p.field("_cell").owned().field("held", "value").read()), true
	case "Semaphore", "Latch":
		return wrap(name, p.field("_cell").owned().field("left").read()), true
	}
	if p.typ.Name != "" && p.field("_items").typ != nil { // spelt T[]
		return p.slice("", 0, p.length()), true
	}
	return Value{}, false
}

func wrap(name string, inner Value) Value {
	return Value{text: name, shape: wrapper, count: 1, parts: func(yield func(Variable) bool) { yield(Variable{Name: "value", Value: inner}) }}
}

// length and item read an Array.
func (p place) length() int { return p.field("_items").Field("Items").Len() }

func (p place) item(i int) place {
	buffer := p.field("_items")
	return place{p.code, buffer.typ.Elem, buffer.Field("Items").Index(i)}
}

func (p place) slice(name string, from, to int) Value {
	at := func(i int) Value { return p.item(from + i).read() }
	v := listOf(name, to-from, func(yield func(Value) bool) {
		for i := 0; i < to-from && yield(at(i)); i++ {
		}
	})
	v.at = at
	return v
}

func listOf(name string, count int, items iter.Seq[Value]) Value {
	return Value{text: name, shape: list, count: count, parts: func(yield func(Variable) bool) {
		i := 0
		for item := range items {
			if !yield(Variable{Name: "[" + strconv.Itoa(i) + "]", Value: item}) {
				return
			}
			i++
		}
	}}
}

func (p place) queue() Value {
	name, count := "Channel", int(p.field("count").Uint())
	if p.field("closed").Uint() != 0 {
		name = "closed Channel"
	}
	return listOf(name, count, func(yield func(Value) bool) {
		node := p.field("head")
		for i := 0; i < count && yield(node.field("value").read()); i++ {
			node = node.field("next")
		}
	})
}

// newest returns the latest value that was stored in the runtime's atomic.
func (p place) newest() Value {
	switch elem := p.typ.Elem; {
	case elem.Kind.IsInteger(): // it sits at the top of the word
		return scalar(elem, p.Field("bits", "v").Uint()>>(64-elem.Kind.Bits()))
	case elem.Kind < ir.Text:
		return scalar(elem, p.Field("bits", "v").Uint())
	case elem.Kind == ir.Object && !elem.Counted:
		for name, t := range p.code.Types {
			if t == elem {
				return place{p.code, elem, p.FieldAt(0).Field("value").As("*main." + name)}.read()
			}
		}
	}
	return place{p.code, p.typ.Elem, p.Field("value")}.read()
}

// entries are the keys and values of a map or set.
type entries struct {
	count int
	all   iter.Seq2[place, place]
}

func (p place) hashed() entries {
	slots := p.field("_table", "entries")
	return entries{slots.length() - int(p.field("_table", "removed").Uint()), func(yield func(place, place) bool) {
		for i := range slots.length() {
			if slot := slots.item(i); slot.field("live").Uint() != 0 && !yield(slot.field("key"), slot.field("value")) {
				return
			}
		}
	}}
}

func (p place) sorted() entries {
	runs := p.field("_runs")
	return entries{int(p.field("_count").Int()), func(yield func(place, place) bool) {
		for i := range runs.length() {
			run := runs.item(i)
			for j := range run.length() {
				if pair := run.item(j); !yield(pair.field("0"), pair.field("1")) {
					return
				}
			}
		}
	}}
}

func mapOf(e entries) Value {
	return Value{shape: mapping, count: e.count, parts: func(yield func(Variable) bool) {
		for key, value := range e.all {
			k := key.read()
			if !yield(Variable{k.String(), value.read(), &k}) {
				return
			}
		}
	}}
}

func setOf(e entries) Value {
	return listOf("Set", e.count, func(yield func(Value) bool) {
		for key := range e.all {
			if !yield(key.read()) {
				return
			}
		}
	})
}
