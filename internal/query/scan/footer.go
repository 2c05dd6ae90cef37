package scan

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/thrift/lib/go/thrift"
	parquetthrift "github.com/parquet-go/parquet-go/encoding/thrift"
	parquet "github.com/parquet-go/parquet-go/format"

	"tarn/internal/storage"
)

const (
	maxFooterBytes = 64 << 20
	// The footer cache starts over when it holds this many files, or this many bytes of distinct schemas.
	maxCachedFiles      = 200_000
	maxCachedShapeBytes = 4 << 20
)

// footer is what planning needs to know about a Parquet file.
type footer struct {
	columns []node
	// dates covers dates and INT64 timestamps; Spark changed calendars for INT96 a release later.
	dates, int96 calendar
	// shape is equal for files that agree on all of the above.
	shape string
}

func (f *footer) has(column string) bool {
	return slices.ContainsFunc(f.columns, func(n node) bool { return strings.EqualFold(n.name, column) })
}

// calendar is the one in which a file's writer counted days.
type calendar int

const (
	unknownCalendar calendar = iota // not written by Spark
	gregorian
	hybridJulian
)

// footerCache remembers footers by file version. A caller has listed the file
// as its own principal, and the worker opens it so, so sharing reveals nothing.
type footerCache struct {
	mu         sync.Mutex
	files      map[fileVersion]*footer
	shapes     map[string]*footer
	shapeBytes int
}

type fileVersion struct {
	location storage.Location
	version  string
}

func newFooterCache() *footerCache {
	return &footerCache{files: map[fileVersion]*footer{}, shapes: map[string]*footer{}}
}

func (c *footerCache) get(ctx context.Context, fsys storage.FS, o storage.Object) (*footer, error) {
	key := fileVersion{o.Location, o.Version}
	c.mu.Lock()
	f, ok := c.files[key]
	c.mu.Unlock()
	if ok {
		return f, nil
	}
	f, _, err := readFooter(ctx, fsys, o.Location)
	if err != nil {
		return nil, err
	}
	return c.put(key, f), nil
}

// put returns the one copy of f that all files of its shape share.
func (c *footerCache) put(key fileVersion, f *footer) *footer {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.files) >= maxCachedFiles || c.shapeBytes >= maxCachedShapeBytes {
		clear(c.files)
		clear(c.shapes)
		c.shapeBytes = 0
	}
	if c.shapes[f.shape] == nil {
		c.shapes[f.shape] = f
		c.shapeBytes += len(f.shape)
	}
	c.files[key] = c.shapes[f.shape]
	return c.files[key]
}

// readFooter also returns the properties that the file's writer recorded.
func readFooter(ctx context.Context, fsys storage.FS, l storage.Location) (*footer, []parquet.KeyValue, error) {
	file, err := fsys.Open(ctx, l)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	data, err := footerBytes(file)
	if err != nil {
		return nil, nil, &FileError{l, fmt.Errorf("%w; %s", err, badFileAdvice)}
	}
	columns, properties, err := decodeFooter(ctx, data)
	if err != nil {
		return nil, nil, &FileError{l, fmt.Errorf("its Parquet footer is corrupt (%w); %s", err, badFileAdvice)}
	}
	f := &footer{
		columns: columns,
		dates:   writerCalendar(properties, "org.apache.spark.legacyDateTime", 3, 0),
		int96:   writerCalendar(properties, "org.apache.spark.legacyINT96", 3, 1),
	}
	var shape strings.Builder
	fmt.Fprint(&shape, f.dates, f.int96)
	writeShape(&shape, columns)
	f.shape = shape.String()
	return f, properties, nil
}

const badFileAdvice = "replace it, or move it out of the table"

func decodeFooter(ctx context.Context, data []byte) ([]node, []parquet.KeyValue, error) {
	// The decoder allocates whatever length a list claims, so first see that the items are there.
	walker := thrift.NewTCompactProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(data)}, nil)
	if err := walker.Skip(ctx, thrift.STRUCT); err != nil {
		return nil, nil, err
	}
	var meta struct {
		Schema     []parquet.SchemaElement `thrift:"2,required"`
		Properties []parquet.KeyValue      `thrift:"5,optional"`
	}
	reader := new(parquetthrift.CompactProtocol).NewReaderFromBytes(data)
	if err := parquetthrift.NewDecoder(reader).Decode(&meta); err != nil {
		return nil, nil, err
	}
	columns, err := parseColumns(meta.Schema)
	return columns, meta.Properties, err
}

func footerBytes(file storage.File) ([]byte, error) {
	var tail [8]byte
	end := file.Size() - int64(len(tail))
	if end > 0 {
		if _, err := file.ReadAt(tail[:], end); err != nil {
			return nil, err
		}
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	switch magic := string(tail[4:]); {
	case magic == "PARE":
		return nil, errors.New("it is encrypted, which SQL does not support")
	case magic != "PAR1" || size > end:
		return nil, errors.New("it is not a Parquet file, or was cut short")
	case size > maxFooterBytes:
		return nil, fmt.Errorf("its Parquet footer is larger than %d MiB", maxFooterBytes>>20)
	}
	data := make([]byte, size)
	_, err := file.ReadAt(data, end-size)
	return data, err
}

// writerCalendar finds whether Spark wrote in the calendar that it gave up in
// release major.minor. Later releases do so on request, and then set legacyKey.
func writerCalendar(properties []parquet.KeyValue, legacyKey string, major, minor int) calendar {
	found := unknownCalendar
	for _, p := range properties {
		switch p.Key {
		case legacyKey:
			return hybridJulian
		case "org.apache.spark.version":
			found = gregorian
			if releasedBefore(p.Value, major, minor) {
				return hybridJulian
			}
		}
	}
	return found
}

func releasedBefore(version string, major, minor int) bool {
	parts := strings.Split(version+".", ".")
	a, _ := strconv.Atoi(parts[0]) // a version that is no number counts as old, which is the safe side
	b, _ := strconv.Atoi(parts[1])
	return a < major || a == major && b < minor
}
