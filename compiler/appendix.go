package compiler

import (
	"slices"

	"pepcheck/compiler/load"
	"pepcheck/compiler/lower"
	"pepcheck/compiler/syntax"
	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// Declarations returns the declarations in the user's files, the entry file's first.
func Declarations(path string, options Options) ([]syntax.Decl, []source.Diagnostic) {
	loaded, diagnostics := load.Load(path, options.config())
	if loaded == nil {
		return nil, diagnostics
	}
	declarations := slices.Clone(loaded.Entry.Syntax.Decls)
	for _, f := range loaded.Files {
		if f != loaded.Entry && !f.Module.Library {
			declarations = append(declarations, f.Syntax.Decls...)
		}
	}
	return declarations, diagnostics
}

// CompileAppendix compiles a program with more code, which sees all that the
// entry file does. The appendix's function of this name stands for main.
func CompileAppendix(path string, appendix *source.File, function string, options Options) (*ir.Program, []source.Diagnostic) {
	config := options.config()
	config.Appendix = appendix
	unit, diagnostics := check(path, config)
	if unit == nil {
		return nil, diagnostics
	}
	i := slices.IndexFunc(unit.program.Funcs, func(f *types.Func) bool {
		return f.Span.File == appendix && f.Name == function && len(f.Params) == 0 && f.Result.Kind == types.Void
	})
	if i < 0 {
		message := "there is no function '" + function + "'"
		return nil, append(diagnostics, source.Diagnostic{Severity: source.Error, Code: "type", Span: source.Span{File: appendix}, Message: message})
	}
	program := lower.Program(unit.program, unit.program.Funcs[i])
	program.Files = append(slices.Clip(program.Files), appendix)
	return program, diagnostics
}
