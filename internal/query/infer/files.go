package infer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"tarn/internal/catalog"
	"tarn/internal/query/scan"
	"tarn/internal/storage"
)

// listFiles sets in.files to those that Spark would read, and returns how they fall into partitions.
func (in *inference) listFiles(ctx context.Context) (*scan.Discovery, error) {
	files, err := scan.ListDataFiles(ctx, in.fsys, in.root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, invalid("%s does not exist on the server", in.root)
	} else if err != nil {
		return nil, err
	}
	if err := in.refuseTableFormats(ctx, files); err != nil {
		return nil, err
	}
	for _, file := range files {
		matches, err := path.Match(cmp.Or(in.options["pathGlobFilter"], "*"), file.Location.Base())
		if err != nil {
			return nil, invalid("option pathGlobFilter: %v", err)
		}
		if matches && file.Size > 0 {
			in.files = append(in.files, file)
		}
	}
	if in.isOn("recursiveFileLookup") {
		return &scan.Discovery{}, nil
	}
	layout, err := scan.PartitionFiles(in.root, in.files)
	switch {
	case err != nil:
		return nil, invalid("%v", err)
	case len(layout.Skipped) == 0:
		return layout, nil
	case len(layout.Keys) > 0:
		return nil, invalid("%s lies beside the partition folders, where it would never be read; move it into one, "+
			"or away", layout.Skipped[0].Location)
	default:
		return nil, invalid("%s is in a folder that is not named key=value, where it would never be read; "+
			"move it, or set the option recursiveFileLookup=true", layout.Skipped[0].Location)
	}
}

// refuseTableFormats looks for the logs without which a folder of Parquet gives rows that were deleted.
func (in *inference) refuseTableFormats(ctx context.Context, files []storage.Object) error {
	if err := scan.RefuseTableLogs(ctx, in.fsys, in.root); err != nil {
		return invalid("%v", err)
	}
	if slices.ContainsFunc(files, func(o storage.Object) bool {
		return strings.HasSuffix(o.Location.Base(), ".metadata.json")
	}) {
		return invalid("%s belongs to a table in the Iceberg format, whose data files alone do not give its rows; "+
			"create it from Spark with CREATE TABLE ... USING iceberg LOCATION", in.root)
	}
	return nil
}

// format returns the one format of all the files.
func (in *inference) format(ctx context.Context, given catalog.Format) (catalog.Format, error) {
	switch {
	case given == catalog.Parquet || given == catalog.CSV:
		return given, nil
	case given != "":
		return "", invalid("the format must be parquet, csv or delta, not %q", given)
	case len(in.files) == 0:
		return "", invalid("%s holds no data: it is empty, or all its names start with . or _", in.root)
	}
	var common catalog.Format
	for _, file := range in.files {
		format, err := in.fileFormat(ctx, file.Location)
		if err != nil {
			return "", err
		}
		if common = cmp.Or(common, format); format != common {
			return "", invalid("%s is %s, but %s is %s; keep one format in a table's folder",
				in.files[0].Location, common, file.Location, format)
		}
	}
	return common, nil
}

// otherExtensions mark files that are neither format, though some of them would pass for CSV.
var otherExtensions = []string{
	"avro", "htm", "html", "json", "jsonl", "log", "md", "ndjson", "ods", "orc", "pdf", "py", "sh", "sql",
	"xls", "xlsx", "xml", "yaml", "yml",
}

func (in *inference) fileFormat(ctx context.Context, l storage.Location) (catalog.Format, error) {
	file, err := in.fsys.Open(ctx, l)
	if err != nil {
		return "", err
	}
	defer file.Close()
	magic, err := io.ReadAll(io.LimitReader(file, 4))
	extensions := strings.Split(strings.ToLower(l.Base()), ".")[1:]
	switch {
	case err != nil:
		return "", err
	case bytes.Equal(magic, []byte("PAR1")) || slices.Contains(extensions, "parquet"):
		return catalog.Parquet, nil
	case !slices.Contains(extensions, "csv") &&
		slices.ContainsFunc(extensions, func(e string) bool { return slices.Contains(otherExtensions, e) }):
		return "", invalid("%s is neither Parquet nor CSV; convert it, move it away, "+
			"or choose files with an option such as pathGlobFilter=*.csv", l)
	default:
		return catalog.CSV, nil
	}
}
