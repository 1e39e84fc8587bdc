package clause

import (
	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/extract"
	"github.com/hengedb/henge/query/jsonobject"
)

func timeFormatExtraction(o *jsonobject.Object) extraction {
	none, err := chrono.NamedGranularity("none")
	o.Fail(err)
	f := extract.TimeFormat{
		Format: o.Text("format"), TimeZone: o.Text("timeZone"), Locale: o.Text("locale"),
		Granularity: none, AsMillis: o.Bool("asMillis", false),
	}
	o.Read("granularity", &f.Granularity)
	return extracting(o, f)
}

func timeExtraction(o *jsonobject.Object) extraction {
	return extracting(o, extract.Time{From: RequiredText(o, "timeFormat"), To: RequiredText(o, "resultFormat"), Joda: o.Bool("joda", false)})
}
