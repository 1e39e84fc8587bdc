package spec

import (
	"context"
	"fmt"

	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/filter"
)

// CheckScope refuses a schema that needs a lookup or JavaScript which the scope of ctx lacks.
// Found any later, that would look like a fault of each row.
func (s *Schema) CheckScope(ctx context.Context) error {
	for _, t := range s.Transforms {
		if _, err := expr.NewEvaluator(ctx, t.Expression); err != nil {
			return fmt.Errorf("the transform %q: %w", t.Name, err)
		}
	}
	if s.Filter != nil {
		if err := filter.Check(ctx, s.Filter); err != nil {
			return fmt.Errorf("the transformSpec's filter: %w", err)
		}
	}
	for _, metric := range s.Metrics {
		if _, err := metric.Bind(cursor.New(ctx, nil)); err != nil {
			return fmt.Errorf("the metric %q: %w", metric.Name, err)
		}
	}
	return nil
}
