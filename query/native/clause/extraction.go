package clause

import (
	"cmp"

	"github.com/hengedb/henge/query/expr"
	"github.com/hengedb/henge/query/extract"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/query/scope"
)

// maxExtractionSteps keeps a cascade within the depth that an expression may have.
const maxExtractionSteps = 100

// extraction is an extraction function, as steps that each wrap an expression. Nil is none.
type extraction []func(input *expr.Expr) *expr.Expr

var extractions = Registry[extraction]{Noun: "extraction function"}

func init() {
	extractions.Readers = Readers[extraction]{
		"identity":         func(o *jsonobject.Object) extraction { return extracting(o, extract.Identity{}) },
		"cascade":          cascadeExtraction,
		"regex":            regexExtraction,
		"partial":          partialExtraction,
		"searchQuery":      searchExtraction,
		"substring":        substringExtraction,
		"strlen":           strlenExtraction,
		"stringFormat":     formatExtraction,
		"upper":            caseExtraction(true),
		"lower":            caseExtraction(false),
		"bucket":           bucketExtraction,
		"timeFormat":       timeFormatExtraction,
		"time":             timeExtraction,
		"lookup":           inlineLookupExtraction,
		"registeredLookup": registeredLookupExtraction,
		"javascript":       javaScriptExtraction,
	}
}

// of returns the expression that extracts from a column.
func (steps extraction) of(column string) *expr.Expr {
	e := &expr.Expr{Kind: expr.Identifier, Name: column}
	for _, step := range steps {
		e = step(e)
	}
	return e
}

// extracting checks f now, so that an error can say where it is.
func extracting(o *jsonobject.Object, f extract.Function) extraction {
	name := o.Text("type")
	if o.Err() == nil {
		_, err := f.Bind(scope.Checking())
		o.Fail(o.Value().Wrap(err))
	}
	return extraction{func(input *expr.Expr) *expr.Expr { return expr.Extracted(name, f, input) }}
}

// requiredExtraction also reads the field by its older name.
func requiredExtraction(o *jsonobject.Object) extraction {
	field := cmp.Or(o.Field("extractionFn"), o.Field("dimExtractionFn"))
	if field == nil {
		o.Require("extractionFn")
	}
	return extractions.Read(o, field)
}

// cascadeExtraction of no functions gives null, as in Druid.
func cascadeExtraction(o *jsonobject.Object) (steps extraction) {
	o.Require("extractionFns")
	for _, element := range o.Elements("extractionFns") {
		if steps = append(steps, extractions.Read(o, element)...); len(steps) > maxExtractionSteps {
			o.Failf("extractionFns", problem.Invalid, "a cascade may have at most %d functions", maxExtractionSteps)
			return nil
		}
	}
	if len(steps) == 0 {
		return extracting(o, extract.Lookup{})
	}
	return steps
}

func javaScriptExtraction(o *jsonobject.Object) extraction {
	o.Accept("injective")
	return extracting(o, extract.JavaScript{Source: RequiredText(o, "function")})
}

func bucketExtraction(o *jsonobject.Object) extraction {
	bucket := extract.Bucket{Size: 1}
	o.Read("size", &bucket.Size)
	o.Read("offset", &bucket.Offset)
	return extracting(o, bucket)
}
