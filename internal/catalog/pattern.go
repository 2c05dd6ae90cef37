package catalog

import (
	"regexp"
	"strings"
)

// NamePattern returns the test for one of Hive's name patterns. It ignores
// letter case; "|" separates alternatives, "*" and ".*" match any run of
// characters, and "." matches one. The empty pattern matches every name.
func NamePattern(pattern string) func(name string) bool {
	if pattern == "" || pattern == "*" {
		return func(string) bool { return true }
	}
	alternatives := strings.Split(strings.ToValidUTF8(pattern, "?"), "|")
	wildcards := strings.NewReplacer(`\.\*`, `.*`, `\*`, `.*`, `\.`, `.`)
	for i, alternative := range alternatives {
		alternatives[i] = wildcards.Replace(regexp.QuoteMeta(strings.TrimSpace(alternative)))
	}
	compiled, err := regexp.Compile(`^(?i:` + strings.Join(alternatives, "|") + `)$`)
	return func(name string) bool { return err == nil && compiled.MatchString(name) }
}
