package main

import (
	"strings"
	"testing"
)

func TestTally(t *testing.T) {
	const passing = `{"Action":"output","Package":"a","Test":"TestA","Output":"quiet\n"}
{"Action":"pass","Package":"a","Test":"TestA"}
{"Action":"pass","Package":"a"}
`
	const passed = "ok  \ta\t0.0s\n"
	tests := map[string]struct {
		in, want string
		ok       bool
	}{
		"pass":     {passing, passed + "1 passed, 0 failed\n", true},
		"no tests": {`{"Action":"skip","Package":"a"}`, "0 passed, 0 failed\n", false},
		"failure": {passing + `{"Action":"output","Package":"b","Test":"TestB","Output":"why\n"}
{"Action":"fail","Package":"b","Test":"TestB"}
{"Action":"fail","Package":"b"}`, passed + "why\n1 passed, 1 failed\n", false},
		"build failure": {passing + `{"Action":"build-output","ImportPath":"b","Output":"undefined: x\n"}
{"Action":"fail","Package":"b","FailedBuild":"b"}`, passed + "undefined: x\n1 passed, 1 failed\n", false},
		"timeout": {passing + `{"Action":"output","Package":"b","Test":"TestB","Output":"timed out\n"}
{"Action":"fail","Package":"b"}`, passed + "timed out\n1 passed, 1 failed\n", false},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			if ok := tally(strings.NewReader(test.in), &out); ok != test.ok || out.String() != test.want {
				t.Errorf("got %t, %q; want %t, %q", ok, out.String(), test.ok, test.want)
			}
		})
	}
}
