package script

import (
	"errors"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/hengedb/henge/query/problem"
)

const sourceName = "function"

// parse returns a program whose value is the function.
func parse(source string) (*goja.Program, error) {
	if len(source) > maxSourceBytes {
		return nil, problem.New(problem.Invalid, "a JavaScript function has %d bytes, and the limit is %d", len(source), maxSourceBytes)
	}
	source = strings.TrimRight(source, "; \t\r\n")
	tree, err := parser.ParseFile(nil, sourceName, "("+source+"\n)", 0, parser.WithDisableSourceMaps)
	if faults, ok := errors.AsType[parser.ErrorList](err); ok {
		lastLine := 1 + strings.Count(source, "\n")
		return nil, errorAt(problem.Invalid, min(faults[0].File.Position(faults[0].Offset).Line, lastLine), "%.*s", maxQuoted, faults[0].Message)
	} else if err != nil {
		return nil, problem.New(problem.Invalid, "JavaScript: %w", err)
	}
	if !isOneFunction(tree) {
		return nil, problem.New(problem.Invalid, "JavaScript must be one function, such as function(x) { return x; }")
	}
	program, err := goja.CompileAST(tree, false)
	if fault, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && fault.File != nil {
		return nil, errorAt(problem.Invalid, fault.File.Position(fault.Offset).Line, "%.*s", maxQuoted, fault.Message)
	} else if err != nil {
		return nil, problem.New(problem.Invalid, "JavaScript: %w", err)
	}
	return program, nil
}

func isOneFunction(tree *ast.Program) bool {
	if len(tree.Body) != 1 {
		return false
	}
	statement, ok := tree.Body[0].(*ast.ExpressionStatement)
	if !ok {
		return false
	}
	switch statement.Expression.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		return true
	}
	return false
}
