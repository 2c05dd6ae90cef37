package sqlstore

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"reflect"

	"tarn/internal/catalog"
)

// descriptors remembers, for one transaction, the storage descriptors that a
// table's partitions share. They are stored without their location.
type descriptors struct {
	byHash map[string]catalog.Descriptor
	// A batch mostly repeats one descriptor, so the latest one is not encoded again.
	latest     catalog.Descriptor
	latestHash []byte
}

// saveDescriptor stores d unless it is there, and returns its hash.
func (tx *tableTx) saveDescriptor(ctx context.Context, d catalog.Descriptor) ([]byte, error) {
	d.Location = ""
	if tx.descriptors.latestHash != nil && reflect.DeepEqual(d, tx.descriptors.latest) {
		return tx.descriptors.latestHash, nil
	}
	body := encode(d)
	sum := sha256.Sum256([]byte(body))
	hash := sum[:16]
	_, err := tx.descriptor(ctx, hash)
	if errors.Is(err, sql.ErrNoRows) {
		_, err = tx.Exec(ctx, `INSERT INTO tarn_descriptors (table_id, hash, body) VALUES (?, ?, ?)`, tx.id, hash, body)
	}
	tx.descriptors.latest, tx.descriptors.latestHash = d, hash
	return hash, err
}

func (tx *tableTx) descriptor(ctx context.Context, hash []byte) (catalog.Descriptor, error) {
	if d, ok := tx.descriptors.byHash[string(hash)]; ok {
		return d, nil
	}
	row := tx.QueryRow(ctx, `SELECT body FROM tarn_descriptors WHERE table_id = ? AND hash = ?`, tx.id, hash)
	d, err := scanBody[catalog.Descriptor](row)
	if err != nil {
		return d, err
	}
	if tx.descriptors.byHash == nil {
		tx.descriptors.byHash = map[string]catalog.Descriptor{}
	}
	tx.descriptors.byHash[string(hash)] = d
	return d, nil
}

// sweepDescriptors deletes the descriptors that no partition uses.
func (tx *tableTx) sweepDescriptors(ctx context.Context) error {
	_, err := tx.Exec(ctx, `DELETE FROM tarn_descriptors
		WHERE table_id = ? AND hash NOT IN (SELECT descriptor FROM tarn_partitions WHERE table_id = ?)`, tx.id, tx.id)
	return err
}
