// Package storage reaches files by location, under an identity.
package storage

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"tarn/internal/auth"
)

// Besides these, an FS fails with errors that match fs.ErrNotExist, fs.ErrExist
// and fs.ErrPermission.
var (
	// ErrUnsupported is returned for a location on a kind of storage that Tarn cannot reach.
	ErrUnsupported = errors.New("unsupported storage")
	// ErrNotEmpty is returned by Remove for a directory that still holds something.
	ErrNotEmpty = errors.New("directory is not empty")
)

// Object describes a file or a directory.
type Object struct {
	Location Location
	IsDir    bool
	Size     int64
	ModTime  time.Time
	// Version is opaque, and changes whenever a file is replaced or rewritten.
	Version string
}

// File is an open file. ReadAt may be called from several goroutines.
type File interface {
	io.ReadCloser
	io.ReaderAt
	Size() int64
}

// FS is storage as one principal sees it. It is safe for concurrent use.
// Every error names the location that it is about.
type FS interface {
	// Stat describes what is at l, following links.
	Stat(ctx context.Context, l Location) (Object, error)
	// List returns what is directly in dir, sorted by name, following links.
	// As in Hadoop, the listing of a file is that file.
	List(ctx context.Context, dir Location) ([]Object, error)
	// Walk returns l and everything beneath it, each directory before its
	// contents. It never follows a link beneath l: a link is reported as a file.
	Walk(ctx context.Context, l Location) ([]Object, error)
	// Open opens a regular file for reading.
	Open(ctx context.Context, l Location) (File, error)
	// Resolve returns l with its links followed. The tail of l need not exist.
	Resolve(ctx context.Context, l Location) (Location, error)

	// Put creates or replaces a file, with its parents. Readers see all of it or none.
	Put(ctx context.Context, l Location, content io.Reader) error
	// MakeDir creates a directory and its parents. Anything already at dir is left as it is.
	MakeDir(ctx context.Context, dir Location) error
	// Move renames a directory, atomically and durably. Nothing may be at to.
	Move(ctx context.Context, from, to Location) error
	// Remove deletes a file if it still has o's Version, or a directory if it
	// is empty. An object that is gone, or was replaced, is no error.
	Remove(ctx context.Context, o Object) error
}

// Provider gives each principal its view of storage.
type Provider interface {
	For(ctx context.Context, who auth.Principal) (FS, error)
}

// ReadFile returns the whole content of a file.
func ReadFile(ctx context.Context, fsys FS, l Location) ([]byte, error) {
	f, err := fsys.Open(ctx, l)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(f)
}

// IsHidden reports whether Spark passes over a file or directory of this name:
// markers, checksums, and the output of jobs that have not committed.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "._COPYING_") ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}
