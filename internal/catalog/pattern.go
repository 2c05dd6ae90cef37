package catalog

import (
	"cmp"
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

const maxExpressionBytes = 2048

// bareStar is a "*" with what it would repeat, unless that is a dot, a class or a group.
var bareStar = regexp.MustCompile(`(^|^\w|[^\\]\w|[|(^])\*`)

// NameExpression returns the test for an Expression of Glue's or Athena's: a regular expression for a
// whole name, in any letter case. As at AWS, "sales*" and "*sales*" work too, and "" matches every name.
func NameExpression(expression string) (func(name string) bool, error) {
	if expression == "" {
		return func(string) bool { return true }, nil
	} else if len(expression) > maxExpressionBytes {
		return nil, Errorf(ErrInvalid, "the Expression has %d bytes; the limit is %d", len(expression), maxExpressionBytes)
	}
	for bareStar.MatchString(expression) {
		expression = bareStar.ReplaceAllString(expression, "$1.*")
	}
	_, alone := regexp.Compile(expression) // "a)|(b" would pass in the group
	compiled, err := regexp.Compile(`^(?i:` + expression + `)$`)
	if err = cmp.Or(alone, err); err != nil {
		return nil, Errorf(ErrInvalid, "the Expression is not a regular expression: %v", err)
	}
	return compiled.MatchString, nil
}
