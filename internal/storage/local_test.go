package storage_test

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tarn/internal/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newLocal returns a file system whose root holds the files, and a reserved "state".
func newLocal(t *testing.T, paths ...string) (storage.FS, storage.Location) {
	t.Helper()
	root := mustParse(t, t.TempDir())
	must(t, os.Mkdir(root.Join("state").Path(), 0o700))
	must(t, os.WriteFile(root.Join("state/db").Path(), []byte("secret"), 0o600))
	files, err := storage.New(nil, root.Join("state").Path())
	must(t, err)
	for _, path := range paths {
		must(t, files.Put(t.Context(), root.Join(path), strings.NewReader(path)))
	}
	return files, root
}

func relative(root storage.Location, objects []storage.Object) (paths []string) {
	for _, o := range objects {
		path, _ := root.Rel(o.Location)
		if o.IsDir {
			path += "/"
		}
		paths = append(paths, path)
	}
	return paths
}

func TestListFollowsLinksAndWalkDoesNot(t *testing.T) {
	files, root := newLocal(t, "t/a", "t/p=1/b", "other/c")
	must(t, os.Symlink("../other", root.Join("t/link").Path()))
	must(t, os.Symlink("nowhere", root.Join("t/dangling").Path()))

	listed, err := files.List(t.Context(), root.Join("t"))
	if diff := cmp.Diff([]string{"t/a", "t/link/", "t/p=1/"}, relative(root, listed)); err != nil || diff != "" {
		t.Errorf("List: %v\n%s", err, diff)
	}
	walked, err := files.Walk(t.Context(), root.Join("t"))
	want := []string{"t/", "t/a", "t/dangling", "t/link", "t/p=1/", "t/p=1/b"}
	if diff := cmp.Diff(want, relative(root, walked)); err != nil || diff != "" {
		t.Errorf("Walk: %v\n%s", err, diff)
	}
}

func TestReservedPathsAreOutOfReachByAnyRoute(t *testing.T) {
	files, root := newLocal(t, "t/a")
	must(t, os.Symlink("../state/db", root.Join("t/link").Path()))
	ctx := t.Context()
	second := func(_ any, err error) error { return err }
	for route, err := range map[string]error{
		"open":         second(files.Open(ctx, root.Join("state/db"))),
		"open by link": second(files.Open(ctx, root.Join("t/link"))),
		"list by link": second(files.List(ctx, root.Join("t"))),
		"walk above":   second(files.Walk(ctx, root)),
		"move above":   files.Move(ctx, root, root.Parent().Join("moved")),
		"move into":    files.Move(ctx, root.Join("t"), root.Join("state/t")),
		"put":          files.Put(ctx, root.Join("state/new"), strings.NewReader("")),
		"remove":       files.Remove(ctx, storage.Object{Location: root.Join("state"), IsDir: true}),
	} {
		if !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: got %v, want a refusal", route, err)
		}
	}
}

func TestRemoveSparesWhatWasReplaced(t *testing.T) {
	files, root := newLocal(t, "t/a")
	old, err := files.Stat(t.Context(), root.Join("t/a"))
	must(t, err)
	must(t, files.Put(t.Context(), old.Location, strings.NewReader("a new table's file")))

	must(t, files.Remove(t.Context(), old, storage.Object{Location: root.Join("t"), IsDir: true}))
	if content, err := storage.ReadFile(t.Context(), files, old.Location); string(content) != "a new table's file" {
		t.Errorf("the new file: %q, %v", content, err)
	}
}

func TestLocalRefusals(t *testing.T) {
	files, root := newLocal(t, "a/f", "b/f")
	if err := files.Move(t.Context(), root.Join("a"), root.Join("b")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("move onto a directory: %v", err)
	}
	if _, err := files.Stat(t.Context(), mustParse(t, "hdfs://nn/t")); !errors.Is(err, storage.ErrUnsupported) {
		t.Errorf("another scheme: %v", err)
	}
	if _, err := files.Walk(t.Context(), root.Join("a/f/below")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a path through a file: %v", err)
	}
	must(t, syscall.Mkfifo(root.Join("pipe").Path(), 0o600))
	if _, err := files.Open(t.Context(), root.Join("pipe")); err == nil {
		t.Error("a named pipe was opened")
	}
}
