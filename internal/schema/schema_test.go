package schema_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/internal/schema"
)

var spellings = map[string]string{
	"INT":                            "int",
	"integer":                        "int",
	"long":                           "bigint",
	"decimal":                        "decimal(10,0)",
	"DECIMAL( 38 , 10 )":             "decimal(38,10)",
	"double precision":               "double",
	"varchar(70000)":                 "varchar(70000)",
	"string collate utf8_lcase":      "string",
	"time":                           "time(6)",
	"interval":                       "interval",
	"INTERVAL DAY  TO SECOND":        "interval day to second",
	"array<interval year>":           "array<interval year>",
	"map<string, array<byte>>":       "map<string,array<tinyint>>",
	"struct<>":                       "struct<>",
	"struct<a: int, B: string>":      "struct<a:int,B:string>",
	"struct<a b:int,24/7:void>":      "struct<`a b`:int,`24/7`:void>",
	"struct<`a``b:c`:timestamp_ntz>": "struct<`a``b:c`:timestamp_ntz>",
}

func TestParseTypeReadsEverySpelling(t *testing.T) {
	for ddl, want := range spellings {
		if got, err := schema.ParseType(ddl); err != nil || got.String() != want {
			t.Errorf("ParseType(%q) = %v, %v; want %s", ddl, got, err, want)
		}
	}
}

func TestParseTypeNamesTheFault(t *testing.T) {
	for ddl, want := range map[string]string{
		"":                               "expected a type",
		"intt":                           `unknown type "intt" at character 1`,
		"decimal(39,0)":                  "precision from 1 to 38",
		"decimal(5,6)":                   "scale from 0 to 5",
		"array<int":                      `expected ">"`,
		"struct<a:b:int>":                `unknown type "b"`,
		"struct<`a:int>":                 "unclosed back quote",
		"uniontype<int>":                 "unknown type",
		"timestamp with local time zone": "unexpected",
		strings.Repeat("array<", 1e5):    "limit of 100",
	} {
		if _, err := schema.ParseType(ddl); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseType(%.30q): %v; want %q", ddl, err, want)
		}
	}
}

func TestParseColumns(t *testing.T) {
	got, err := schema.ParseColumns("id int, `a b` decimal(5,2),größe: struct<x:int,y:int>")
	if want := "struct<id:int,`a b`:decimal(5,2),`größe`:struct<x:int,y:int>>"; err != nil ||
		schema.StructOf(got...).String() != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
	if _, err := schema.ParseColumns("id, name"); err == nil {
		t.Error("columns without types were accepted")
	}
}

func TestParseJSONKeepsWhatSparkHidesInMetadata(t *testing.T) {
	fields, err := schema.ParseJSON(`{"type":"struct","fields":[
		{"name":"Codes","nullable":false,"type":{"type":"array","elementType":"string","containsNull":true},
		 "metadata":{"comment":"ISO","__CHAR_VARCHAR_TYPE_STRING":"array<char(2)>","id":9007199254740993}},
		{"name":"v","type":{"type":"udt","sqlType":"long"}}]}`)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := schema.StructOf(fields...).String(), "struct<Codes:array<char(2)>,v:bigint>"; got != want {
		t.Errorf("types: got %s, want %s", got, want)
	}
	if f := fields[0]; f.Comment != "ISO" || !f.NotNull || string(f.Metadata["id"]) != "9007199254740993" {
		t.Errorf("first field: %+v", f)
	}
	again, err := schema.ParseJSON(schema.FormatJSON(fields))
	if diff := cmp.Diff(fields, again); err != nil || diff != "" {
		t.Errorf("round trip: %v\n%s", err, diff)
	}
}

func TestParseJSONNamesTheFault(t *testing.T) {
	deep := strings.Repeat(`{"type":"array","elementType":`, 200) + `"string"` + strings.Repeat("}", 200)
	for text, want := range map[string]string{
		`{`:                 "invalid schema JSON",
		`"string"`:          "not a list of columns",
		`{"type":"struct"}`: `no "fields"`,
		`{"type":"struct","fields":[{"name":"g","type":"geometry(4326)"}]}`: `field "g"`,
		`{"type":"struct","fields":[{"name":"d","type":` + deep + `}]}`:     "limit of 100",
	} {
		if _, err := schema.ParseJSON(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseJSON(%.40q): %v; want %q", text, err, want)
		}
	}
}

func FuzzParseType(f *testing.F) {
	for ddl := range spellings {
		f.Add(ddl)
	}
	f.Fuzz(func(t *testing.T, ddl string) {
		parsed, err := schema.ParseType(ddl)
		if err != nil {
			return
		}
		if again, err := schema.ParseType(parsed.String()); err != nil || !cmp.Equal(parsed, again) {
			t.Errorf("%q prints as %s, which reads as %v, %v", ddl, parsed, again, err)
		}
	})
}
