package catalog

import (
	"context"
	"maps"
	"slices"

	"tarn/internal/storage"
)

// copies reports whether the intent's move is on an object store, which has no rename.
func (in *intent) copies() bool { return !in.From.IsZero() && !in.From.IsLocal() }

// move puts an intent's files in their new place, ahead of the commit.
func (ch *change) move(ctx context.Context, in *intent) error {
	if !in.copies() {
		return ch.files.Move(ctx, in.From, in.To)
	}
	planned := in.Removals[0].Objects
	if err := ch.files.Copy(ctx, in.Removals[0].objects(), in.From, in.To, in.id); err != nil {
		return err
	}
	// A copy takes long, and the table would lose whatever a job wrote meanwhile.
	now, err := ch.files.Walk(ctx, in.From)
	if err != nil {
		return err
	} else if !slices.Equal(planned, newRemoval(in.From, now).Objects) {
		return Errorf(ErrRefused, "the files of %s changed while they were being copied; "+
			"rename it when nothing is writing to it", in.Table)
	}
	// Nor may it gain what a job wrote at the new place, or go without a copy.
	copied, err := ch.files.Walk(ctx, in.To)
	if err == nil && !maps.Equal(sizes(in.From, now), sizes(in.To, copied)) {
		return Errorf(ErrRefused, "the files at %s are not just the copies of those of %s; "+
			"stop whatever is writing there, or choose another name", in.To, in.Table)
	}
	return err
}

// sizes gives each file's size by its path below dir.
func sizes(dir storage.Location, objects []storage.Object) map[string]int64 {
	files := map[string]int64{}
	for _, o := range objects {
		if path, _ := dir.Rel(o.Location); !o.IsDir {
			files[path] = o.Size
		}
	}
	return files
}

// removeCopies undoes a move by copying. The originals are untouched until the commit.
func removeCopies(ctx context.Context, files storage.FS, in *intent) error {
	copies, err := files.Copies(ctx, in.To, in.id)
	if err != nil {
		return err
	}
	slices.Reverse(copies)
	return files.Remove(ctx, copies...)
}
