package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
)

func (s *objectStore) Put(ctx context.Context, l Location, content io.ReadSeeker) error {
	return failure(l, s.bucket.Write(ctx, keyOf(l), content))
}

func (s *objectStore) MakeDir(ctx context.Context, dir Location) error {
	if _, err := s.Stat(ctx, dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return failure(dir, s.bucket.AddMarker(ctx, keyOf(dir)))
}

func (s *objectStore) Copy(ctx context.Context, objects []Object, from, to Location, mark string) error {
	occupied := map[Location]bool{}
	for _, o := range objects {
		occupied[o.Location.Parent()] = true
	}
	// After one failure, no more are begun. Those under way are waited for: the
	// store would finish them anyway, perhaps after the caller has cleared up.
	starting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	_ = Each(starting, objects, func(o Object) (err error) {
		rel, _ := from.Rel(o.Location)
		if target := keyOf(to.Join(rel)); !o.IsDir {
			err = s.bucket.Copy(ctx, blobOf(o), target, mark)
		} else if !occupied[o.Location] {
			err = s.bucket.AddMarker(ctx, target)
		}
		if err != nil {
			stop(failure(o.Location, err))
		}
		return err
	})
	return context.Cause(starting)
}

func (s *objectStore) Remove(ctx context.Context, objects ...Object) error {
	versions, dirs := map[Location]string{}, map[Location]bool{}
	for _, o := range objects {
		if o.IsDir {
			dirs[o.Location] = true
		} else {
			versions[o.Location] = o.Version
		}
	}
	if err := s.removeFiles(ctx, versions, dirs); err != nil {
		return err
	}
	if err := s.removeDirs(ctx, dirs, versions); err != nil {
		return err
	}
	outermost := slices.DeleteFunc(slices.Collect(maps.Keys(dirs)), func(dir Location) bool { return dirs[dir.Parent()] })
	if err := Each(ctx, outermost, func(dir Location) error { return s.removeHollow(ctx, dir) }); err != nil {
		return err
	}
	// As on a file system, a directory does not vanish with its last entry.
	parents := map[Location]bool{}
	for _, o := range objects {
		if parent := o.Location.Parent(); !dirs[parent] && parent != parent.Root() {
			parents[parent] = true
		}
	}
	return Each(ctx, slices.Collect(maps.Keys(parents)), func(dir Location) error { return s.MakeDir(ctx, dir) })
}

// removeFiles deletes the files that still have their versions. Not every store
// can delete on condition, so it lists them again first, a whole tree at a time.
func (s *objectStore) removeFiles(ctx context.Context, versions map[Location]string, dirs map[Location]bool) error {
	trees := map[Location]bool{}
	for file := range versions {
		tree := file.Parent()
		for dirs[tree.Parent()] && tree != tree.Root() {
			tree = tree.Parent()
		}
		trees[tree] = true
	}
	var mu sync.Mutex
	doomed := map[string]Blob{}
	var root Location
	listErr := Each(ctx, slices.Collect(maps.Keys(trees)), func(tree Location) error {
		found, _, err := s.scan(ctx, tree, Listing{Prefix: prefixOf(tree)})
		mu.Lock()
		defer mu.Unlock()
		root = tree.Root()
		for _, o := range found {
			if !o.IsDir && versions[o.Location] == o.Version {
				doomed[keyOf(o.Location)] = blobOf(o)
			}
		}
		return err
	})
	return cmp.Or(failure(root, s.bucket.Delete(ctx, slices.Collect(maps.Values(doomed)))), listErr)
}

// removeDirs deletes markers. A directory that still holds something outlives
// its marker, so that needs no check. files are those just removed.
func (s *objectStore) removeDirs(ctx context.Context, dirs map[Location]bool, files map[Location]string) error {
	held := map[Location]bool{}
	for file := range files {
		for dir := file.Parent(); !held[dir]; dir = dir.Parent() {
			held[dir] = true
		}
	}
	byDepth := map[int][]Location{}
	for dir := range dirs {
		depth := strings.Count(dir.path, "/")
		byDepth[depth] = append(byDepth[depth], dir)
	}
	// The deepest go first, for the stores whose directories are real.
	for _, depth := range slices.Backward(slices.Sorted(maps.Keys(byDepth))) {
		var mu sync.Mutex
		var keys []string
		err := Each(ctx, byDepth[depth], func(dir Location) (err error) {
			o := Object{IsDir: held[dir]}
			if !o.IsDir { // some S3 servers would take "x/" for the file "x"
				o, err = s.Stat(ctx, dir)
			}
			mu.Lock()
			defer mu.Unlock()
			if o.IsDir {
				keys = append(keys, keyOf(dir))
			} else if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
		if err = cmp.Or(err, failure(byDepth[depth][0].Root(), s.bucket.DeleteMarkers(ctx, keys))); err != nil {
			return err
		}
	}
	return nil
}

// removeHollow clears away the folders that SeaweedFS goes on listing for a while
// after their last key is deleted. Spark would take them for a table's files.
func (s *objectStore) removeHollow(ctx context.Context, dir Location) error {
	if b, err := s.first(ctx, prefixOf(dir)); err != nil || b.Key != "" {
		return failure(dir, err)
	}
	hollow, _, err := s.scan(ctx, dir, Listing{Prefix: prefixOf(dir), Shallow: true})
	if err != nil || len(hollow) == 0 || slices.ContainsFunc(hollow, func(o Object) bool { return !o.IsDir }) {
		return err
	}
	for _, child := range hollow {
		if err := s.removeHollow(ctx, child.Location); err != nil {
			return err
		}
		if err := s.bucket.DeleteMarkers(ctx, []string{keyOf(child.Location)}); err != nil {
			return failure(child.Location, err)
		}
	}
	return failure(dir, s.bucket.DeleteMarkers(ctx, []string{keyOf(dir)}))
}
