package types

import (
	"maps"
	"slices"

	"pepcheck/compiler/load"
	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A file is the scope of one source file.
type file struct {
	loaded     *load.File
	library    bool
	modelled   bool // part of our own library, whose files see each other's names
	decls      []*decl
	variables  []*decl
	extensions []*extension
	own        map[string][]*decl
	module     map[string][]*decl // what is not private in the files of its module
	imports    []fileImport
	imported   map[*load.Module]bool // directly or through re-exports; filled in on first use
	qualifiers map[string]*file
	visible    map[string][]*decl // answers of lookup
	env        *env
}

type fileImport struct {
	*syntax.Import
	target *file
}

// A decl is a declaration at module scope, with what has been made of it so far.
type decl struct {
	syntax.Decl
	file *file

	template []*template // of a function: just one, in the form that a set of overloads has
	global   *Global     // of a variable
	override bool        // a function that replaces one specialisation of a generic
	busy     bool        // being resolved

	// Of a type:
	members     map[string][]syntax.Decl
	partsByName map[string]int // index in Fields or Cases
	attributes  Attributes
	plain       *Type            // if it is not generic
	instances   map[string]*Type // by appendKey of the arguments
}

func (d *decl) name() string { return d.Head().Name.Text }

func (d *decl) isPrivate() bool { return d.Head().Visibility == syntax.Private }

func (d *decl) isFunc() bool {
	_, ok := d.Decl.(*syntax.Func)
	return ok
}

func (d *decl) isStruct() bool {
	_, ok := d.Decl.(*syntax.Struct)
	return ok
}

// typeParams reports whether d declares a type, and with which parameters.
func (d *decl) typeParams() ([]*syntax.TypeParam, bool) {
	switch s := d.Decl.(type) {
	case *syntax.Struct:
		return s.TypeParams, true
	case *syntax.Enum:
		return s.TypeParams, true
	case *syntax.Trait:
		return s.TypeParams, true
	case *syntax.Alias:
		return s.TypeParams, true
	}
	return nil, false
}

func (d *decl) isType() bool {
	_, ok := d.typeParams()
	return ok
}

func (d *decl) memberList() []syntax.Decl {
	switch s := d.Decl.(type) {
	case *syntax.Struct:
		return s.AllMembers()
	case *syntax.Enum:
		return s.Members
	case *syntax.Trait:
		return s.Members
	case *syntax.Extend:
		return s.Members
	}
	return nil
}

// named returns the members of a type or extension that have this name.
func (d *decl) named(name string) []syntax.Decl {
	if d.members == nil {
		list := d.memberList()
		d.members = make(map[string][]syntax.Decl, len(list))
		for i, m := range list {
			key := m.Head().Name.Text
			if same := d.members[key]; same != nil {
				d.members[key] = append(same, m)
			} else {
				d.members[key] = list[i : i+1 : i+1]
			}
		}
	}
	return d.members[name]
}

// index builds the scopes of all files. It resolves only what cannot wait for a
// use: the targets of extensions, and overrides.
func (c *checker) index(program *load.Program) {
	scopes := make(map[*load.File]*file, len(program.Files))
	modules := map[*load.Module]map[string][]*decl{}
	libraryFiles := slices.DeleteFunc(slices.Clone(program.Files), func(f *load.File) bool { return !f.Module.Library })
	c.library = make(map[string][]*decl, declCount(libraryFiles))
	c.exported = make(map[string][]*decl, declCount(program.Prelude.Files)/2)
	c.memberNamed = make(map[string]declarers, declCount(libraryFiles)/2)
	for _, name := range builtInMembers {
		c.memberNamed[name] = someType
	}
	for _, loaded := range program.Files {
		if modules[loaded.Module] == nil {
			modules[loaded.Module] = make(map[string][]*decl, declCount(loaded.Module.Files))
		}
		f := newFile(loaded, modules[loaded.Module])
		scopes[loaded] = f
		c.files = append(c.files, f)
		c.declareAll(f, loaded.Module == program.Prelude || loaded.Module == program.Fixtures)
	}
	c.prelude = &file{library: true, modelled: true, module: modules[program.Prelude], visible: map[string][]*decl{}}
	c.prelude.env = &env{file: c.prelude}
	for _, f := range c.files {
		for _, imp := range f.loaded.Imports {
			f.imports = append(f.imports, fileImport{imp.Syntax, scopes[imp.Target]})
			if q := imp.Syntax.Qualifier(); q != "" {
				if other := f.qualifiers[q]; other != nil && other != scopes[imp.Target] {
					c.errorf(imp.Syntax.At, "redefinition of the qualifier '%s'", q)
				}
				f.qualifiers[q] = scopes[imp.Target]
			}
		}
	}
	c.text = c.libraryType("__text", source.Span{})
	c.str = c.libraryType("String", source.Span{})
	c.strConstant = c.libraryType("StringConstant", source.Span{})
	for _, f := range c.files {
		for _, d := range f.decls {
			switch s := d.Decl.(type) {
			case *syntax.Extend:
				c.indexExtension(d, s)
			case *syntax.Func:
				c.indexOverride(d, s)
			}
		}
	}
}

func declCount(files []*load.File) int {
	n := 0
	for _, f := range files {
		n += len(f.Syntax.Decls)
	}
	return n
}

func newFile(loaded *load.File, module map[string][]*decl) *file {
	f := &file{
		loaded:     loaded,
		library:    loaded.Syntax.Source.Library,
		modelled:   loaded.Syntax.Source.Library && !loaded.Syntax.Source.Installed,
		own:        make(map[string][]*decl, len(loaded.Syntax.Decls)),
		module:     module,
		qualifiers: map[string]*file{},
		visible:    map[string][]*decl{},
	}
	f.env = &env{file: f}
	return f
}

func (c *checker) declareAll(f *file, prelude bool) {
	decls := make([]decl, len(f.loaded.Syntax.Decls))
	f.decls = make([]*decl, len(decls))
	for i, s := range f.loaded.Syntax.Decls {
		d := &decls[i]
		d.Decl, d.file = s, f
		f.decls[i] = d
		if !d.isStruct() || !f.modelled {
			c.noteMemberNames(d) // or else on first use, as its members are not parsed until then
		}
		name, visibility := d.name(), s.Head().Visibility
		if name == "" {
			continue
		}
		add := func(scope map[string][]*decl) {
			if same := scope[name]; same != nil {
				scope[name] = append(same, d)
			} else {
				scope[name] = f.decls[i : i+1 : i+1]
			}
		}
		add(f.own)
		switch s.(type) {
		case *syntax.Republish:
			continue
		case *syntax.Var:
			f.variables = append(f.variables, d)
		}
		if visibility != syntax.Private {
			add(f.module)
			if f.modelled {
				add(c.library)
			}
		}
		if prelude && visibility == syntax.Exported {
			add(c.exported)
		}
	}
}

func (c *checker) noteMemberNames(d *decl) {
	declarer := someType
	if _, ok := d.Decl.(*syntax.Trait); ok {
		declarer = someTrait
	}
	for _, m := range d.memberList() {
		c.memberNamed[m.Head().Name.Text] |= declarer
	}
	if s, ok := d.Decl.(*syntax.Enum); ok {
		for _, k := range s.Cases {
			c.memberNamed[k.Name.Text] |= someType
		}
	}
}

// lookup returns what a name means in a file. Functions from all scopes merge;
// anything else hides the scopes further out.
func (c *checker) lookup(f *file, name string) []*decl {
	found, ok := f.visible[name]
	if ok {
		return found
	}
	f.visible[name] = nil // ends cycles of republished names
	add := func(more []*decl) {
		outer := len(found) > 0
		if outer && !found[0].isFunc() {
			return
		}
		for _, d := range more {
			if _, republished := d.Decl.(*syntax.Republish); !republished && (!outer || d.isFunc()) && (!outer || !slices.Contains(found, d)) {
				found = append(found, d)
			}
		}
	}
	add(f.own[name])
	var picked, whole []*decl
	for _, imp := range f.imports {
		switch {
		case imp.Reexport:
		case imp.Picks != nil:
			picked = union(picked, c.through(imp, name, nil))
		case imp.Qualifier() == "":
			whole = union(whole, c.through(imp, name, nil))
		}
	}
	add(picked)
	add(whole)
	if !slices.ContainsFunc(f.own[name], (*decl).isPrivate) { // which joins no overloads of its module
		add(f.module[name])
	}
	add(c.exported[name])
	if f.modelled && len(found) == 0 {
		add(c.library[name])
	}
	f.visible[name] = found
	return found
}

func union(a, b []*decl) []*decl {
	for _, d := range b {
		if !slices.Contains(a, d) {
			a = append(a, d)
		}
	}
	return a
}

type exportKey struct {
	file *file
	name string
}

// through returns what an import brings in under a name.
func (c *checker) through(imp fileImport, name string, seen map[exportKey]bool) []*decl {
	if imp.Picks == nil {
		return c.exports(imp.target, name, seen)
	}
	var found []*decl
	for _, pick := range imp.Picks {
		if pick.Alias.Text == name {
			found = union(found, c.exports(imp.target, pick.Name.Text, seen))
		}
	}
	return found
}

// exports returns what importers of f see under a name. Seen may be nil.
func (c *checker) exports(f *file, name string, seen map[exportKey]bool) []*decl {
	key := exportKey{f, name}
	if seen[key] {
		return nil
	}
	visit := func() {
		if seen == nil {
			seen = map[exportKey]bool{}
		}
		seen[key] = true
	}
	var found []*decl
	for _, d := range f.own[name] {
		if s, ok := d.Decl.(*syntax.Republish); ok {
			visit()
			found = union(found, c.lookupPath(f, s.Path, seen))
		} else if d.Head().Visibility == syntax.Exported {
			found = append(found, d)
		}
	}
	for _, imp := range f.imports {
		if imp.Reexport {
			visit()
			found = union(found, c.through(imp, name, seen))
		}
	}
	return found
}

// qualified returns what "q.name" means in from, where q stands for target.
func (c *checker) qualified(from, target *file, name string) []*decl {
	key := "." + name // no identifier is spelt so
	found, ok := target.visible[key]
	if !ok {
		found = c.exports(target, name, nil)
		target.visible[key] = found
	}
	if found == nil && (from.modelled || from.loaded.Module == target.loaded.Module) {
		return target.module[name]
	}
	return found
}

// lookupPath returns what "name" or "qualifier.name" means in a file.
func (c *checker) lookupPath(f *file, path syntax.Path, seen map[exportKey]bool) []*decl {
	if len(path) == 1 {
		return c.lookup(f, path[0].Text)
	}
	target := f.qualifiers[path[0].Text]
	switch {
	case target == nil || len(path) > 2:
		return nil
	case seen != nil:
		return c.exports(target, path[1].Text, seen)
	}
	return c.qualified(f, target, path[1].Text)
}

// single returns the first of decls that is no function, and reports a name that
// two imports supply.
func (c *checker) single(decls []*decl, at source.Span) *decl {
	var first *decl
	for _, d := range decls {
		switch {
		case d.isFunc():
		case first == nil:
			first = d
		case d.file != first.file:
			c.errorf(at, "'%s' is ambiguous", first.name()).
				note(first.Head().Name.At, "one is declared here").note(d.Head().Name.At, "another is declared here")
		}
	}
	return first
}

// functions returns the overloads among decls.
func (c *checker) functions(decls []*decl) []*template {
	var list []*template
	for _, d := range decls {
		if !d.isFunc() || d.override {
			continue
		}
		if tp := d.function(); list == nil {
			list = d.template
		} else if tp.syntax.Kind != syntax.Extern || list[0].syntax.Kind != syntax.Extern { // all prototypes of a name mean one function
			list = append(list, tp)
		}
	}
	return list
}

func (d *decl) function() *template {
	if d.template == nil {
		d.template = []*template{{syntax: d.Decl.(*syntax.Func), env: d.file.env}}
	}
	return d.template[0]
}

// exportedNames lists, for spelling hints, names that importers of f can see.
func (c *checker) exportedNames(f *file) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(f.own)), maps.Keys(f.module))
	return slices.DeleteFunc(names, func(name string) bool { return c.exports(f, name, nil) == nil })
}

// visibleNames lists, for spelling hints, module-scope names that f can use.
func (c *checker) visibleNames(f *file) []string {
	names := slices.Collect(maps.Keys(f.own))
	names = slices.AppendSeq(names, maps.Keys(f.module))
	names = slices.AppendSeq(names, maps.Keys(c.exported))
	return slices.AppendSeq(names, maps.Keys(f.qualifiers))
}

// hintName explains a name that f cannot see: where it is, or how it is spelt.
func (c *checker) hintName(r *report, f *file, at source.Span, name string, more []string) {
	if r == nil {
		return
	}
	for _, imp := range f.imports {
		if q := imp.Qualifier(); q != "" && c.exports(imp.target, name, nil) != nil {
			r.note(source.Span{}, "did you mean '%s.%s'?", q, name)
			return
		}
		if hidden := imp.target.own[name]; hidden != nil && !imp.target.library && hidden[0].Head().Visibility != syntax.Exported {
			r.note(hidden[0].Head().Name.At, "'%s' is declared here, but not exported", name)
			return
		}
	}
	if name == "async" {
		r.note(source.Span{}, "add 'import async;' at the top of the file")
		return
	}
	r.suggest(at, name, append(more, c.visibleNames(f)...))
}
