package storage_test

import (
	"testing"

	"tarn/internal/storage"
)

func mustParse(t *testing.T, text string) storage.Location {
	t.Helper()
	l, err := storage.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestParseNormalisesWithoutDecoding(t *testing.T) {
	for text, want := range map[string]string{
		"/a/b/":                "file:/a/b",
		"file:///a//b/../c":    "file:/a/c",
		"FILE://localhost/a":   "file:/a",
		"file:/a b%20c/x?y#z":  "file:/a b%20c/x?y#z",
		"s3a://bucket":         "s3a://bucket/",
		"hdfs://nn:8020/w/t/":  "hdfs://nn:8020/w/t",
		"file:/../../etc/./ok": "file:/etc/ok",
	} {
		if got := mustParse(t, text).String(); got != want {
			t.Errorf("Parse(%q) = %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"", "relative/dir", "file:relative", "file://host/a", "/a\x00b"} {
		if l, err := storage.Parse(text); err == nil {
			t.Errorf("Parse(%q) = %s, want an error", text, l)
		}
	}
}

func TestContainsComparesWholeElements(t *testing.T) {
	for _, c := range []struct {
		outer, inner string
		want         bool
	}{
		{"/w/t1", "/w/t1", true},
		{"/w/t1", "/w/t1/p=1", true},
		{"/", "/w", true},
		{"/w/t1", "/w/t10", false},
		{"s3://b/foo", "s3://b/foo_bar", false},
		{"s3://b/t", "s3://c/t/x", false},
		{"/w/t1/p=1", "/w/t1", false},
	} {
		if got := mustParse(t, c.outer).Contains(mustParse(t, c.inner)); got != c.want {
			t.Errorf("%s contains %s: got %v", c.outer, c.inner, got)
		}
	}
}
