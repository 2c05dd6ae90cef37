package datastore

import (
	"context"

	"tarn/internal/auth"
	"tarn/internal/catalog"
)

// DeleteTable is Delete for a table that is no managed dataset, and its answer has no Dataset.
func (m *Manager) DeleteTable(
	ctx context.Context, who auth.Principal, name catalog.Name, opts catalog.DropOptions,
) (*Deletion, error) {
	r := &Deletion{}
	err := m.catalog.Exclusively(ctx, who, []catalog.Name{name}, func(ctx context.Context) error {
		t, err := m.catalog.Table(ctx, name)
		if err != nil {
			return err
		}
		if err := m.noteCompanions(ctx, who, t, r); err != nil {
			return err
		}
		r.removes(EntryPart, t.Name)
		r.files, err = m.catalog.Drop(ctx, who, name, opts)
		return err
	})
	if err != nil {
		return nil, err
	}
	r.noteFiles()
	return r, nil
}

// noteCompanions notes the reference and the twin that outlive t, and refuses a managed dataset.
func (m *Manager) noteCompanions(ctx context.Context, who auth.Principal, t *catalog.Table, r *Deletion) error {
	switch d, err := m.datasetOf(ctx, who, t.Name); {
	case err != nil:
		return err
	case d != nil && d.Kind == Managed:
		return catalog.Errorf(catalog.ErrRefused, "%s belongs to the managed dataset %s; delete the dataset instead",
			t.Name, m.mention(ctx, d))
	case d != nil && m.inSight(ctx, d):
		r.keeps(ReferencePart, d.Ref, "only the table is dropped")
	}
	twin, err := m.catalog.Twin(ctx, t)
	if twin != nil {
		r.keeps(TwinPart, twin.Name, "a twin goes only with a managed dataset")
	}
	return err
}
