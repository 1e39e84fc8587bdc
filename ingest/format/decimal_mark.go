package format

import "regexp"

var (
	pointThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}\.\d{3}$`)
	commaThousands = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	pointFraction  = regexp.MustCompile(`^[-+]?[\d,]+\.\d+$`)
	commaFraction  = regexp.MustCompile(`^[-+]?[\d.]+,\d+$`)
)

// Ambiguous reports whether text is a number such as 1.234, in a file where its point may separate thousands.
func (b *Batch) Ambiguous(text []byte) bool {
	return b.DecimalCommas && len(text) > 4 && text[len(text)-4] == '.' && pointThousands.Match(text)
}

// mayHaveDecimalCommas judges a file by its first rows. Spreadsheets write
// semicolons where the comma is the decimal mark, so those are a sign of it,
// unless some number shows otherwise.
func (d *dialect) mayHaveDecimalCommas(rows []headRow) bool {
	if d.delimiter[0] == ',' {
		return false
	}
	commas := d.delimiter[0] == ';'
	for _, row := range rows {
		for _, field := range row.fields {
			if pointFraction.MatchString(field) && !pointThousands.MatchString(field) {
				return false
			}
			commas = commas || commaFraction.MatchString(field) && !commaThousands.MatchString(field)
		}
	}
	return commas
}
