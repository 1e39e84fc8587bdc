package format

import (
	stdcsv "encoding/csv"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var (
	csv        = Delimited{Delimiter: ",", ListDelimiter: DefaultListDelimiter, Quoted: true}
	timeAndTwo = &Wanted{Names: []string{"ts", "user_id", "n"}, Anchors: []string{"ts"}, AnchorRequired: true}
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"clean":          "ts,user_id,n\n1,\"a,b\",2\n3,c,\n",
		"CRLF":           "\uFEFFts,user_id,n\r\n1,\"a,b\",2\r\n3,c,\r\n",
		"CR":             "ts,user_id,n\r1,\"a,b\",2\r3,c,\r",
		"UTF-16 tabs":    utf16LE("ts\tuser_id\tn\r\n1\t\"a,b\"\t\"2\"\r\n3\tc"),
		"semicolons":     "ts;user_id;n\n1;a,b;2\n3;c;\n",
		"sep line":       "sep=:\nts:user_id:n\n1:a,b:2\n3:c:\n",
		"empty rows":     "\n,,\nts,user_id,n\n\n1,\"a,b\",2\n  \n,,\n\"\",\"\",\n3,c,\n\n",
		"title":          "Sales, 2026;;\nTS;2026-01-01;\n;;\nts;user_id;n\n1;a,b;2\n3;c;\n",
		"header names":   " TS ,User ID,N\u00a0\n1,\"a,b\",2\n3,c,\n",
		"padded":         "ts, user_id, n\n1, \"a,b\", 2\n3, c, \n",
		"empty columns":  "ts,user_id,n,,\n1,\"a,b\",2,,\n3,c,,,\n",
		"trailing comma": "ts,user_id,n\n1,\"a,b\",2,\n3,c,,\n",
		"other columns":  "n,x,user_id,x,ts\n2,,\"a,b\",,1\n,,c,,3\n",
	} {
		example{name, text, `[n:"2" ts:"1" user_id:"a,b"] [ts:"3" user_id:"c"]`, nil}.check(t, csv, timeAndTwo)
	}
}

var csvExamples = []example{
	{"quotes", "ts,n\n1,\"\"\n2,\"a\"\"\r\nb\"\n3,5\"\n4,\"\"\"\"", `[n:"" ts:"1"] [n:"a\"\r\nb" ts:"2"] [n:"5\"" ts:"3"] [n:"\"" ts:"4"]`, nil},
	{"lists", "ts,n\n1,\"a\x01\x01b\"", `[n:["a" null "b"] ts:"1"]`, nil},
	{"exact name first", "ts,N,n\n1,2,3", `[n:"3" ts:"1"]`, nil},
	{"header only", "ts,n", ``, nil},
	{"empty", "", ``, nil},
	{"shifted", "ts,n,user_id\n1,2,a\n3,1,5,b\n4,1,5,\n", `[n:"2" ts:"1" user_id:"a"]`, []string{"line 3: the row has 4 fields for 3 columns", "line 4: "}},
	{"shifted into an unnamed column", "ts,n,\n1,1,5\n", ``, []string{"line 2: the row has 3 fields"}},
	{"stray quote", "ts,n\n1,\"a\n2,b\n3,\"c\"\n4,\"d\n5,e", `[n:"b" ts:"2"] [n:"c" ts:"3"] [n:"e" ts:"5"]`, []string{"line 2: a quoted field is not closed", "line 5: "}},
	{"Latin-1", "ts,n\n1,\"\n\"\n2,\xe9\n", `[n:"\n" ts:"1"]`, []string{"line 4: the text is not UTF-8"}},
	{"too wide", "ts\n1" + strings.Repeat(",", MaxFields), ``, []string{"line 2: the row has more than 4000 fields"}},
	{"UTF-16 without a mark", utf16LE("ts,n\n1,2")[2:], ``, []string{"fatal: line 1: the text is not UTF-8"}},
	{"no header", "1,2\n3,4", ``, []string{`fatal: line 1: the header "1,2" has no column "ts"`}},
	{"sorted with its header", "1,a,2\n3,b,4\nts,user_id,n\n", ``, []string{"fatal: line 3: this is the header, but line 1 above it looks like data"}},
	{"repeated name", "ts,n,n\n1,2,3", ``, []string{`fatal: line 1: the header has two columns called "n"`}},
}

func TestCSV(t *testing.T) {
	for _, e := range csvExamples {
		e.check(t, csv, timeAndTwo)
	}
	example{"no anchor", "Report\n;a;b\n1;2;3", `[a:"2" b:"3" column_1:"1"]`, nil}.check(t, csv, everything)
	example{"empty rows kept", "a,b\n,\n\n1,", `[] [a:"1"]`, nil}.check(t, csv, &Wanted{Others: true, EmptyRows: true})
}

func TestDruidOptions(t *testing.T) {
	tsv := Delimited{Delimiter: "||", ListDelimiter: ";", Columns: []string{"a", "b"}, SkipLines: 2, ParseNumbers: true}
	example{"options", "x\n\n\"q||1;+2.5;c||\n007||||\n1||2||3", `[a:"\"q" b:[1 +2.5 "c"]] [a:007]`, []string{"line 5: "}}.check(t, tsv, everything)
	tsv = Delimited{Delimiter: "\t"}
	example{"no quoting", "ts\tn\n1\t\"a\"", `[n:"\"a\"" ts:"1"]`, nil}.check(t, tsv, timeAndTwo)
	example{"quoted break", "ts\tn\n1\t\"a\n\tb\"", `[n:"a\n\tb" ts:"1"]`, nil}.check(t, Delimited{Delimiter: ","}, timeAndTwo)
	example{"quoted tab", "ts\tn\n1\t\"a\tb\"", `[n:"a\tb" ts:"1"]`, nil}.check(t, tsv, timeAndTwo)
	example{"doubled quote", "ts\tn\n1\t\"a\"\"b\"", `[n:"a\"b" ts:"1"]`, nil}.check(t, tsv, timeAndTwo)
	example{"stray quotes", "ts\tn\n1\t\"a\n2\tb\"", `[n:"\"a" ts:"1"] [n:"b\"" ts:"2"]`, nil}.check(t, tsv, timeAndTwo)
	example{"quoted header", "\"ts\"\t\"n\"\n1\t\"a\"", `[n:"a" ts:"1"]`, nil}.check(t, tsv, timeAndTwo)
}

func FuzzCSV(f *testing.F) {
	for _, e := range csvExamples {
		f.Add(e.text, uint8(3))
	}
	fixed := Delimited{Delimiter: ",", Quoted: true, Columns: []string{"0", "1", "2", "3"}}
	f.Fuzz(func(t *testing.T, text string, blockSize uint8) {
		for _, format := range []Format{csv, fixed} {
			small, whole := parse(format, everything, text, int(blockSize)+1), parse(format, everything, text, blockBytes)
			if !cmp.Equal(small.rows, whole.rows) || !cmp.Equal(small.faults, whole.faults) {
				t.Fatalf("small blocks gave %v, but one gave %v", small, whole)
			}
		}
		// The library drops a CR even inside quotes, and knows of no encodings.
		text = "\n" + strings.ToValidUTF8(strings.ReplaceAll(text, "\r", ""), "")
		library := stdcsv.NewReader(strings.NewReader(text))
		library.FieldsPerRecord = -1
		records, err := library.ReadAll()
		var want []map[string]string
		for _, record := range records {
			if len(record) > len(fixed.Columns) {
				return
			}
			if row := map[string]string{}; len(strings.TrimSpace(strings.Join(record, ""))) > 0 {
				for i, field := range record {
					row[fixed.Columns[i]] = strconv.Quote(field)
				}
				want = append(want, row)
			}
		}
		got := parse(fixed, everything, text, int(blockSize)+1)
		filled := cmpopts.IgnoreMapEntries(func(_, value string) bool { return value == `""` })
		if diff := cmp.Diff(want, got.rows, filled); err == nil && (diff != "" || len(got.faults) > 0) {
			t.Fatal(diff, got.faults)
		}
	})
}
