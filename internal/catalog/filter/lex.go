package filter

import (
	"fmt"
	"strings"
)

type tokenKind int

const (
	endToken    tokenKind = iota
	wordToken             // a key, a keyword, or a bare number or date
	quotedToken           // a string
	nameToken             // a back-quoted key
	symbolToken
)

type token struct {
	kind tokenKind
	text string
	pos  int
}

const (
	spaces     = " \t\r\n"
	delimiters = spaces + "()<>=!,'\"`"
)

var twoCharSymbols = map[string]bool{"<=": true, ">=": true, "!=": true, "<>": true, "==": true}

// lex splits a filter into tokens, the last of which is the end. Strings have
// no escapes: Spark picks the quote that the value lacks, and sends "\" as it is.
func lex(text string) ([]token, error) {
	var tokens []token
	for pos := 0; pos < len(text); {
		c, rest := text[pos], text[pos:]
		t, width := token{kind: symbolToken, text: rest[:1], pos: pos}, 1
		switch {
		case strings.IndexByte(spaces, c) >= 0:
			pos++
			continue
		case c == '"' || c == '\'' || c == '`':
			content, _, closed := strings.Cut(rest[1:], rest[:1])
			if !closed {
				return nil, fmt.Errorf("the quote at character %d is not closed", pos+1)
			}
			t.kind, t.text, width = quotedToken, content, len(content)+2
			if c == '`' {
				t.kind = nameToken
			}
		case len(rest) > 1 && twoCharSymbols[rest[:2]]:
			t.text, width = rest[:2], 2
		case strings.IndexByte(delimiters, c) < 0:
			if width = strings.IndexAny(rest, delimiters); width < 0 {
				width = len(rest)
			}
			t.kind, t.text = wordToken, rest[:width]
		}
		tokens = append(tokens, t)
		pos += width
	}
	return append(tokens, token{kind: endToken, pos: len(text)}), nil
}

// is reports whether t is the given symbol or keyword.
func (t token) is(text string) bool {
	return (t.kind == symbolToken || t.kind == wordToken) && strings.EqualFold(t.text, text)
}
