package spec

import (
	"github.com/hengedb/henge/ingest/source"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
)

var sourceTypes = choice{
	what: "input source", supported: []string{"local", "inline"},
	unsupported: []string{"http", "s3", "google", "azure", "azureStorage", "oss", "hdfs", "druid", "combining", "sql", "iceberg", "delta"},
}

func readSource(o *jsonobject.Object) source.Source {
	switch sourceTypes.read(o) {
	case "local":
		return readLocal(o)
	case "inline":
		o.Require("data")
		return source.Inline{Data: o.Text("data")}
	}
	return nil
}

func readLocal(o *jsonobject.Object) source.Local {
	local := source.Local{BaseDir: o.Text("baseDir"), Filter: o.Text("filter")}
	o.Read("files", &local.Files)
	refuseLists(o, "systemFields")
	if len(local.Files) == 0 {
		o.Require("baseDir")
	}
	if o.Field("baseDir") != nil {
		o.Require("filter")
		if local.BaseDir == "" {
			o.Failf("baseDir", problem.Invalid, `must not be empty; "." is the ingest root`)
		}
	}
	return local
}
