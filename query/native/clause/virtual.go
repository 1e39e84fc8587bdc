package clause

import (
	"github.com/hengedb/henge/query/cursor"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/segments/vector"
)

// VirtualColumns reads virtual columns.
var VirtualColumns = Registry[cursor.Virtual]{
	Noun: "virtual column",
	Readers: Readers[cursor.Virtual]{
		"expression": expressionColumn,
	},
	Lacking: []string{"fallback", "mv-filtered", "mv-regex-filtered", "mv-prefix-filtered", "nested-field", "nested-merge", "nested-object"},
}

func expressionColumn(o *jsonobject.Object) cursor.Virtual {
	return cursor.Virtual{Name: RequiredText(o, "name"), Expression: expression(o), Type: columnType(o, "outputType", vector.Null)}
}
