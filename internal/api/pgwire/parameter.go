package pgwire

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgtype"

	"tarn/internal/query"
	"tarn/internal/query/pgcatalog"
	"tarn/internal/schema"
)

var errDimensions = query.Errorf(query.FeatureNotSupported, "an array parameter can have only one dimension").
	WithHint("Send nested arrays as JSON text.")

// decodeArguments reads a Bind message's values. The results share no memory with it.
func decodeArguments(types []pgcatalog.Type, values [][]byte, formats []int16) ([]any, error) {
	if len(values) != len(types) {
		return nil, protocolError("bind message supplies %d parameters, but the statement requires %d",
			len(values), len(types))
	}
	binary, err := binaryFlags(formats, len(values), "parameter")
	if err != nil {
		return nil, err
	}
	arguments := make([]any, len(values))
	for i, value := range values {
		switch {
		case value == nil:
		case binary[i]:
			arguments[i], err = decodeBinary(types[i], value)
		default:
			arguments[i], err = decodeText(types[i], value)
		}
		if err != nil {
			return nil, fmt.Errorf("parameter $%d: %w", i+1, err)
		}
	}
	return arguments, nil
}

// decodeText reads the spellings that are PostgreSQL's alone, and leaves the rest for SQL to cast.
func decodeText(t pgcatalog.Type, value []byte) (any, error) {
	text, err := decodeString(value)
	if err != nil {
		return nil, err
	}
	if t.IsArray() {
		return decodeTextArray(t, value)
	}
	switch t.Kind() {
	case schema.Binary:
		return decodeBytea(t, value)
	case schema.Boolean:
		var truth pgtype.Bool
		if pgtype.NewMap().Scan(t.OID, pgtype.TextFormatCode, value, &truth) != nil {
			return nil, invalidText(t, value)
		}
		return truth.Bool, nil
	case schema.Date, schema.Timestamp, schema.TimestampNTZ:
		if moment, ok := strings.CutSuffix(text, " BC"); ok {
			date, clock, _ := strings.Cut(moment, " ")
			return strings.TrimSpace(date + " (BC) " + clock), nil
		}
	}
	return text, nil
}

func decodeString(value []byte) (string, error) {
	if !utf8.Valid(value) || bytes.IndexByte(value, 0) >= 0 {
		return "", errNotUTF8
	}
	return string(value), nil
}

func invalidText(t pgcatalog.Type, value []byte) error {
	return query.Errorf(query.InvalidText, "invalid input syntax for type %s: %.100q", t.SQLName(), value)
}

func decodeTextArray(t pgcatalog.Type, value []byte) (any, error) {
	if bytes.HasPrefix(value, []byte("[")) && !bytes.Contains(value, []byte("]={")) {
		return string(value), nil // DuckDB's own spelling
	}
	var array pgtype.Array[pgtype.Text]
	if pgtype.NewMap().Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, value, &array) != nil {
		return nil, invalidText(t, value)
	}
	if len(array.Dims) > 1 {
		return nil, errDimensions
	}
	elements := make([]any, len(array.Elements))
	for i, element := range array.Elements {
		if element.Valid {
			var err error
			if elements[i], err = decodeText(t.Elem(), []byte(element.String)); err != nil {
				return nil, err
			}
		}
	}
	return elements, nil
}

// decodeBytea reads the hex format, \x00ff, or the older one, \000\377.
func decodeBytea(t pgcatalog.Type, value []byte) (any, error) {
	decoded := []byte{}
	if digits, ok := bytes.CutPrefix(value, []byte(`\x`)); ok {
		decoded, err := hex.AppendDecode(decoded, digits)
		if err != nil {
			return nil, invalidText(t, value)
		}
		return decoded, nil
	}
	for rest := value; len(rest) > 0; {
		if rest[0] != '\\' {
			decoded, rest = append(decoded, rest[0]), rest[1:]
		} else if bytes.HasPrefix(rest, []byte(`\\`)) {
			decoded, rest = append(decoded, '\\'), rest[2:]
		} else if octet, err := strconv.ParseUint(string(rest[1:min(4, len(rest))]), 8, 8); err == nil && len(rest) >= 4 {
			decoded, rest = append(decoded, byte(octet)), rest[4:]
		} else {
			return nil, invalidText(t, value)
		}
	}
	return decoded, nil
}
