package scan

import (
	"fmt"
	"sync/atomic"
)

// IsLiveFunction is the worker's function of an id in Deletions and a row's
// position in its file. It is true unless that row is deleted.
const IsLiveFunction = "tarn_is_live"

// Deletions holds, by id, the deleted rows of some files, each as a serialized
// Roaring bitmap. No two plans of one process share an id.
type Deletions map[int64][]byte

// Bytes returns the size of all the bitmaps.
func (d Deletions) Bytes() (total int) {
	for _, bitmap := range d {
		total += len(bitmap)
	}
	return total
}

var lastDeletionsID atomic.Int64

// filter records the deleted rows of the files of one scan, and returns the WHERE clause that leaves them out.
func (d Deletions) filter(files []dataFile, scan fileScan) string {
	if files[0].deleted == nil {
		return ""
	}
	count := int64(len(files))
	first := lastDeletionsID.Add(count) - count
	for i, f := range files {
		d[first+int64(i)] = f.deleted
	}
	return fmt.Sprintf(" WHERE %s(%d + %s, %s)", IsLiveFunction, first, scan.fileIndex, scan.rowNumber)
}
