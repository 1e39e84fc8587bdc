// Package script runs the JavaScript functions of queries and specs.
//
// A function sees ECMAScript's own objects and nothing of the host. Its context
// stops it between any two instructions, which no catch or finally can prevent,
// but not inside one call of a built-in. Its memory is not bounded.
//
// Arguments are converted as in Druid: every number is a double, and null is null.
package script

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
	"github.com/hengedb/henge/segments/vector"
)

// goja takes a match that timed out for no match. By then the call has passed
// maxCallTime, so it fails and that answer is never used.
func init() { regexp2.DefaultMatchTimeout = maxCallTime + time.Second }

// Function is a compiled function with globals of its own. It belongs to one goroutine.
type Function struct {
	ctx    context.Context
	vm     *goja.Runtime
	body   goja.Callable
	spell  goja.Callable // JavaScript's String
	number goja.Callable // and its Number
	args   []goja.Value
}

// Compile reads the source of one function, if the scope of ctx allows
// JavaScript. It runs none of the source.
func Compile(ctx context.Context, source string) (*Function, error) {
	if !scope.Of(ctx).JavaScript {
		return nil, problem.New(problem.Invalid, "JavaScript is disabled; start every node with --enable-javascript to allow it")
	}
	program, err := parse(source)
	if err != nil {
		return nil, err
	}
	vm := goja.New()
	vm.SetMaxCallStackSize(maxCallDepth)
	vm.SetParserOptions(parser.WithDisableSourceMaps) // for eval; a source map names a file to read
	declared, err := vm.RunProgram(program)
	if err != nil {
		return nil, problem.New(problem.Invalid, "JavaScript: %w", err)
	}
	f := &Function{ctx: ctx, vm: vm}
	f.body, _ = goja.AssertFunction(declared)
	f.spell, _ = goja.AssertFunction(vm.Get("String"))
	f.number, _ = goja.AssertFunction(vm.Get("Number"))
	// A context that outlives many functions must not keep them all.
	stop := context.AfterFunc(ctx, func() { vm.Interrupt(ctx.Err()) })
	runtime.AddCleanup(f, func(stop func() bool) { stop() }, stop)
	return f, nil
}

// Call gives the result as a Double, as JavaScript's Number does: null is 0, and undefined is NaN.
func (f *Function) Call(args ...vector.Value) (vector.Value, error) {
	f.setArgs(args)
	return f.runForNumber()
}

// CallLists is Call for columns that may hold several values in a row. A list of
// none is passed as null, one of one as that value, and a longer one as an array.
func (f *Function) CallLists(args ...[]vector.Value) (vector.Value, error) {
	f.args = f.args[:0]
	for _, list := range args {
		switch len(list) {
		case 0:
			f.args = append(f.args, goja.Null())
		case 1:
			f.args = append(f.args, f.toScript(list[0]))
		default:
			elements := make([]any, len(list))
			for i, element := range list {
				elements[i] = f.toScript(element)
			}
			f.args = append(f.args, f.vm.NewArray(elements...))
		}
	}
	return f.runForNumber()
}

// Text gives the result as JavaScript's String spells it, except that null stays null.
func (f *Function) Text(args ...vector.Value) (vector.Value, error) {
	f.setArgs(args)
	result, err := f.run(f.body, f.args...)
	if err != nil || goja.IsNull(result) {
		return vector.Value{}, err
	}
	if !goja.IsString(result) {
		if result, err = f.run(f.spell, result); err != nil {
			return vector.Value{}, err
		}
	}
	return vector.StringValue(result.String()), nil
}

// Truth reports whether the result is one that JavaScript's "if" takes for true.
func (f *Function) Truth(args ...vector.Value) (bool, error) {
	f.setArgs(args)
	result, err := f.run(f.body, f.args...)
	return err == nil && result.ToBoolean(), err
}

func (f *Function) setArgs(args []vector.Value) {
	f.args = f.args[:0]
	for _, arg := range args {
		f.args = append(f.args, f.toScript(arg))
	}
}

func (f *Function) toScript(v vector.Value) goja.Value {
	switch v.Type {
	case vector.Null:
		return goja.Null()
	case vector.Long:
		return f.vm.ToValue(float64(v.Long))
	case vector.Float, vector.Double:
		return f.vm.ToValue(v.Double)
	}
	return f.vm.ToValue(strings.Clone(v.Text)) // a global could keep it past its segment's life
}

func (f *Function) runForNumber() (vector.Value, error) {
	result, err := f.run(f.body, f.args...)
	if err == nil && !goja.IsNumber(result) {
		result, err = f.run(f.number, result)
	}
	if err != nil {
		return vector.Value{}, err
	}
	return vector.DoubleValue(result.ToFloat()), nil
}

// run is the way into the script's code, which converting an object can also reach.
func (f *Function) run(callee goja.Callable, args ...goja.Value) (goja.Value, error) {
	if err := f.ctx.Err(); err != nil {
		return nil, err
	}
	start := time.Now()
	result, err := callee(goja.Undefined(), args...)
	switch {
	case f.ctx.Err() != nil:
		return nil, f.ctx.Err()
	case time.Since(start) > maxCallTime:
		return nil, problem.New(problem.ResourceLimit, "JavaScript: one call took more than %v", maxCallTime)
	case err != nil:
		return nil, f.explain(err)
	}
	return result, nil
}

func (f *Function) explain(err error) error {
	if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
		return errorAt(problem.ResourceLimit, lineOf(overflow.Stack()), "calls are nested more than %d deep", maxCallDepth)
	}
	thrown, ok := errors.AsType[*goja.Exception](err)
	if !ok {
		return problem.New(problem.Invalid, "JavaScript: %w", err)
	}
	message := "an exception that has no text"
	if spelled, err := f.spell(goja.Undefined(), thrown.Value()); err == nil {
		message = spelled.String()
	} else if f.ctx.Err() != nil {
		return f.ctx.Err()
	}
	return errorAt(problem.Invalid, lineOf(thrown.Stack()), "%.*s", maxQuoted, message)
}

// lineOf returns the innermost line of the function's own source.
func lineOf(stack []goja.StackFrame) int {
	for _, frame := range stack {
		if frame.SrcName() == sourceName {
			return frame.Position().Line
		}
	}
	return 1
}

func errorAt(kind problem.Kind, line int, format string, args ...any) error {
	return problem.New(kind, "JavaScript, line %d: "+format, append([]any{line}, args...)...)
}
