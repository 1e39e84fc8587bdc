package convert

import (
	"errors"

	"github.com/hengedb/henge/ingest/format"
	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/segments/vector"
)

// ErrNoTime is the error for a time that is null or empty.
var ErrNoTime = errors.New("the row has no time")

// Time reads a cell as an instant.
func Time(batch *format.Batch, cell format.Cell, parser *chrono.TimestampParser) (int64, error) {
	switch cell.Kind() {
	case format.List:
		return 0, errors.New("cannot read a list as a time")
	case format.Integer, format.Decimal:
		if n, ok := shortInteger(batch.Bytes(cell)); ok {
			return parser.ParseLong(n)
		}
		switch value := vector.ParseNumber(batch.Text(cell)); value.Type {
		case vector.Long:
			return parser.ParseLong(value.Long)
		case vector.Double:
			return parser.ParseDouble(value.Double)
		}
	}
	if cell.Len() == 0 {
		return 0, ErrNoTime
	}
	return parser.ParseText(batch.Text(cell))
}
