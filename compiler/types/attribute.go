package types

import (
	"maps"
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A site is a set of the places where an attribute can stand.
type site uint16

const (
	onStruct site = 1 << iota
	onEnum
	onFunction
	onMethod
	onConstructor
	onParam
	onField
	onGlobal
	onStatement
	onOther

	callable = onFunction | onMethod | onConstructor
	anywhere = ^site(0)
)

var attributeSites = map[string]site{
	"Value": onStruct | onEnum, "Shared": onStruct | onEnum, "Equatable": onStruct | onEnum | onField,
	"Isolated": onStruct, "NotCopyable": onStruct | onEnum, "Attribute": onStruct,
	"Implicit": onConstructor, "ThreadLocal": onGlobal,
	"Move": onParam, "MoveSource": onParam, "Locked": onParam,
	"Alias": callable, "Rename": callable, "Unsafe": callable, "Cold": callable, "Inline": callable,
	"Test": onFunction, "ShouldPanic": onFunction, "Likely": onStatement, "Unlikely": onStatement,
	"Deprecated": anywhere, "Target": anywhere &^ onField, "BuildOption": anywhere &^ onField, "Link": anywhere, "Export": anywhere,
}

func (c *checker) checkAttributes(f *file, attrs syntax.Attributes, where site) {
	if f.library {
		return
	}
	for _, a := range attrs {
		name, at := a.Name.String(), a.Name.Span()
		sites, known := attributeSites[name]
		switch d := c.single(c.lookupPath(f, a.Name, nil), at); {
		case name == "ThreadLocal" && where != onGlobal:
			c.errorf(at, "[ThreadLocal] applies only to a module-scope variable")
		case known && sites&where == 0:
			c.errorf(at, "attribute '%s' does not apply here", name)
		case !known && (d == nil || !d.Head().Attrs.Has("Attribute")):
			c.errorf(at, "unknown attribute '%s'", name).suggest(at, name, slices.Collect(maps.Keys(attributeSites)))
		}
	}
}

// stringArg returns an attribute's argument if it is a string literal, or "".
func stringArg(a *syntax.Attribute, i int) string {
	if i < len(a.Args) {
		if text, ok := a.Args[i].Value.(*syntax.StringLit); ok {
			return text.Value
		}
	}
	return ""
}

// internalAttributes returns the library's [__X] attributes, or nil.
func internalAttributes(attrs syntax.Attributes) Attributes {
	var found Attributes
	for _, a := range attrs {
		if name := a.Name[0].Text; strings.HasPrefix(name, "__") && inLibrary(a.At) {
			if found == nil {
				found = Attributes{}
			}
			found[name] = stringArg(a, 0)
		}
	}
	return found
}

// warnDeprecated warns of a use of h, unless it is within h itself.
func (c *checker) warnDeprecated(h *syntax.Header, at source.Span) {
	a := h.Attrs.Find("Deprecated")
	if a == nil || at.File == h.At.File && h.At.Start <= at.Start && at.End <= h.At.End {
		return
	}
	why := stringArg(a, 0)
	if why != "" {
		why = ": " + why
	}
	c.warnf(at, "'%s' is deprecated%s [deprecated]", h.Name.Text, why)
}
