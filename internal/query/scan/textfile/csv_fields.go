package textfile

import (
	"strings"
	"unicode/utf8"
)

// dialect is how a CSV record is cut into fields. A character that is NUL is not in use.
type dialect struct {
	separator                   string
	quote, escape, escapeEscape rune
	trimLeading, trimTrailing   bool
	// nullValue stands in for a field with nothing in it, and emptyValue for one with only its quotes.
	nullValue, emptyValue string
}

// endOfText is the character after the last.
const endOfText = -1

// splitter cuts one record off the front of some text.
type splitter struct {
	*dialect
	newline rune // ends the record, outside quotes
	text    string
	pos     int
	value   []byte // of the quoted field that is being read
}

// split appends the fields of the record at the front of text, and says how many
// bytes it took. ended is false if the text ran out first, so that more could change the result.
func (s *splitter) split(fields []string, text string) (_ []string, size int, ended bool) {
	s.text, s.pos = text, 0
	for {
		fields = append(fields, s.field())
		if !s.atSeparator() {
			ended = s.take() != endOfText
			return fields, s.pos, ended
		}
		s.pos += len(s.separator)
	}
}

func (s *splitter) peek() rune {
	if s.pos == len(s.text) {
		return endOfText
	}
	r, _ := utf8.DecodeRuneInString(s.text[s.pos:])
	return r
}

func (s *splitter) take() rune {
	r, width := utf8.DecodeRuneInString(s.text[s.pos:])
	if s.pos += width; width == 0 {
		return endOfText
	}
	return r
}

func (s *splitter) keep(runes ...rune) {
	for _, r := range runes {
		s.value = utf8.AppendRune(s.value, r)
	}
}

func (s *splitter) atSeparator() bool { return strings.HasPrefix(s.text[s.pos:], s.separator) }

func (s *splitter) atFieldEnd() bool {
	return s.pos == len(s.text) || s.atSeparator() || s.peek() == s.newline
}

// takeSpace takes the spaces and control characters before anything else, or the field's end.
func (s *splitter) takeSpace() string {
	start := s.pos
	for !s.atFieldEnd() && s.text[s.pos] <= ' ' && s.peek() != s.quote {
		s.pos++
	}
	return s.text[start:s.pos]
}

// takeRest takes everything up to the field's end, quotes included.
func (s *splitter) takeRest() string {
	start, stop, newline := s.pos, s.separator[0], byte(s.newline)
	for ; s.pos < len(s.text); s.pos++ {
		if c := s.text[s.pos]; (c == stop || c == newline) && s.atFieldEnd() {
			break
		}
	}
	return s.text[start:s.pos]
}

func (s *splitter) trimmed(value string) string {
	if s.trimTrailing {
		return strings.TrimRightFunc(value, func(r rune) bool { return r <= ' ' })
	}
	return value
}

func (s *splitter) field() string {
	if s.trimLeading {
		s.takeSpace()
	}
	value, ifEmpty := "", s.nullValue
	if s.peek() == s.quote && !s.atFieldEnd() {
		value, ifEmpty = s.quoted(), s.emptyValue
	} else {
		value = s.trimmed(s.takeRest())
	}
	if value == "" {
		return ifEmpty
	}
	return value
}

// quoted reads a field that starts with a quote. What a quote or an escape
// means depends on the character after it, so each waits in pending until then.
func (s *splitter) quoted() string {
	s.take()
	s.value = s.value[:0]
	var pending rune
	for {
		if pending == s.quote && pending != 0 && (s.atFieldEnd() || s.text[s.pos] <= ' ') {
			return s.afterClosingQuote()
		}
		switch c := s.take(); {
		case c == endOfText:
			return s.unclosed(pending)
		case c == 0 || c != s.quote && c != s.escape:
			if pending == s.quote && pending != 0 {
				s.keep(s.quote, c)
				return s.asUnquoted()
			}
			if pending != 0 {
				s.keep(pending)
			}
			s.keep(c)
			if pending = 0; c == s.escapeEscape && s.peek() == s.escape && c != 0 {
				s.value, pending = s.value[:len(s.value)-utf8.RuneLen(c)], c
			}
		case pending == 0:
			pending = c
		case c == s.escape && pending == s.escapeEscape, c == s.quote && pending == s.escape:
			s.keep(c)
			pending = 0
		case pending == s.quote && c == s.escape:
			s.keep(s.quote)
			return s.afterStrayEscape()
		default:
			s.keep(pending)
			pending = c
		}
	}
}

// afterClosingQuote passes over space. If more follows, the quote closed nothing.
func (s *splitter) afterClosingQuote() string {
	space := s.takeSpace()
	if s.atFieldEnd() {
		return string(s.value)
	}
	s.keep(s.quote)
	s.value = append(s.value, space...)
	s.keep(s.take())
	return s.asUnquoted()
}

// asUnquoted gives up on a field with a stray quote: it gets its first quote back, and ends at the next separator.
func (s *splitter) asUnquoted() string {
	return s.trimmed(string(s.quote) + string(s.value) + s.takeRest())
}

func (s *splitter) afterStrayEscape() string {
	s.keep(s.escape)
	return string(s.value) + s.takeRest()
}

func (s *splitter) unclosed(rune) string { return string(s.value) }
