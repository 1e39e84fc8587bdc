package expr

import "github.com/hengedb/henge/query/problem"

// failure carries an error up through the recursion of the parser, the compiler
// or the nodes. It never leaves the package.
type failure struct{ err error }

func fail(kind problem.Kind, format string, args ...any) {
	panic(failure{problem.New(kind, format, args...)})
}

// must fails with err, if there is one.
func must[T any](result T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return result
}

// catch returns the error that run fails with.
func catch(run func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	run()
	return nil
}
