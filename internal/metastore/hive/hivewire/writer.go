package hivewire

import (
	"context"

	"github.com/apache/thrift/lib/go/thrift"
)

// Writer is the binary protocol into memory, except that it leaves out a
// struct's empty strings. The generated Go structs cannot say "unset", and Java
// peers need the difference: a null location is none, but "" is a broken path.
type Writer struct {
	*thrift.TBinaryProtocol
	Buffer *thrift.TMemoryBuffer

	inStringField bool // a string field was begun, and its header is held back
	fieldID       int16
}

// NewWriter returns a Writer with an empty Buffer.
func NewWriter() *Writer {
	buffer := thrift.NewTMemoryBuffer()
	return &Writer{TBinaryProtocol: thrift.NewTBinaryProtocolConf(buffer, nil), Buffer: buffer}
}

// WriteFieldBegin implements thrift.TProtocol.
func (w *Writer) WriteFieldBegin(ctx context.Context, name string, kind thrift.TType, id int16) error {
	if w.inStringField, w.fieldID = kind == thrift.STRING, id; w.inStringField {
		return nil
	}
	return w.TBinaryProtocol.WriteFieldBegin(ctx, name, kind, id)
}

// WriteString implements thrift.TProtocol.
func (w *Writer) WriteString(ctx context.Context, text string) error {
	if w.inStringField && text == "" {
		w.inStringField = false
		return nil
	}
	if err := w.releaseHeader(ctx); err != nil {
		return err
	}
	return w.TBinaryProtocol.WriteString(ctx, text)
}

// WriteBinary implements thrift.TProtocol.
func (w *Writer) WriteBinary(ctx context.Context, data []byte) error {
	if err := w.releaseHeader(ctx); err != nil {
		return err
	}
	return w.TBinaryProtocol.WriteBinary(ctx, data)
}

func (w *Writer) releaseHeader(ctx context.Context) error {
	if !w.inStringField {
		return nil
	}
	w.inStringField = false
	return w.TBinaryProtocol.WriteFieldBegin(ctx, "", thrift.STRING, w.fieldID)
}
