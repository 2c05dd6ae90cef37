// Package cloud has the drivers of S3, Google Cloud Storage and Azure Storage.
// Each finds its credentials as that cloud's own tools do.
package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net"
	"net/http"
	"net/url"
	"time"

	"tarn/internal/storage"
)

// Settings are one bucket's, where the environment's own do not fit it.
type Settings struct {
	// Bucket is its root, such as s3://lake or abfss://lake@account.dfs.core.windows.net.
	Bucket storage.Location
	// Endpoint is the URL of the service, in place of the cloud's own.
	Endpoint string
	// Anonymous sends no credentials, for a public bucket.
	Anonymous bool

	// Region and Profile are S3's, as in ~/.aws/config.
	Region, Profile string
	// VirtualHost addresses an S3 Endpoint as BUCKET.HOST, and not as HOST/BUCKET.
	VirtualHost bool
	// CredentialsFile is the key of a Google service account.
	CredentialsFile string
	// ConnectionStringVariable names the variable that holds an Azure connection string.
	ConnectionStringVariable string

	// PartSize and MaxBackoff, unless 0, replace defaultPartSize and defaultMaxBackoff.
	PartSize   int64
	MaxBackoff time.Duration
}

const (
	// An object larger than its bucket's part size is copied in parts.
	defaultPartSize = 128 << 20
	// A request is tried maxAttempts times, with growing pauses.
	maxAttempts       = 6
	defaultMaxBackoff = 5 * time.Second
	// markKey is the metadata that holds a copy's mark. Azure allows no "-" in it.
	markKey = "tarncopy"
)

// Connector returns the storage.Connector that applies these settings.
func Connector(all ...Settings) storage.Connector {
	return func(ctx context.Context, root storage.Location) (storage.Bucket, error) {
		s := Settings{}
		for _, candidate := range all {
			if bucket, err := candidate.Bucket.Canonical(); err == nil && bucket == root {
				s = candidate
			}
		}
		s.Bucket = root
		s.PartSize, s.MaxBackoff = cmp.Or(s.PartSize, defaultPartSize), cmp.Or(s.MaxBackoff, defaultMaxBackoff)
		ctx = context.WithoutCancel(ctx) // credentials are refreshed long after this call
		switch root.Scheme() {
		case storage.S3:
			return openS3(ctx, s)
		case storage.GCS:
			return openGCS(ctx, s)
		default:
			return openAzure(s)
		}
	}
}

// tune sets what Go's defaults get wrong for a lake: many parallel requests, and no endless wait.
func tune(t *http.Transport) {
	t.DialContext = func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, network, addr)
		if err != nil {
			return nil, err
		}
		return stallGuard{conn}, nil
	}
	t.MaxIdleConns, t.MaxIdleConnsPerHost, t.IdleConnTimeout = 256, 64, stallTimeout/2
	t.DisableCompression = true // a stored .gz must arrive as it is
}

const stallTimeout = time.Minute

// stallGuard fails a connection on which nothing has moved for stallTimeout.
type stallGuard struct{ net.Conn }

func (c stallGuard) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout)) // fails only on a closed connection
	return c.Conn.Read(p)
}

func (c stallGuard) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Write(p)
}

func newTransport() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	tune(t)
	return t
}

// fault is a failure of a known kind, with what the store said and what to do.
func fault(kind error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...))
}

// byStatus explains a response that the driver knows no better words for.
func byStatus(status int, said string) error {
	switch {
	case status == http.StatusNotFound:
		return fs.ErrNotExist
	case status == http.StatusPreconditionFailed, status == http.StatusRequestedRangeNotSatisfiable:
		return storage.ErrChanged
	case status == http.StatusUnauthorized:
		return fault(storage.ErrCredentials, "%s", said)
	case status == http.StatusForbidden:
		return fault(fs.ErrPermission, "%s; grant Tarn's credentials access to it", said)
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return fault(storage.ErrUnavailable, "it still answers %s after %d attempts; try again later", said, maxAttempts)
	default:
		return fmt.Errorf("the store answered %s", said)
	}
}

// unanswered explains a request that got no response.
func unanswered(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // without the URL, whose query may hold a signature
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fault(storage.ErrUnavailable, "%v; check the endpoint and the network", err)
}

// ofKey says which of many keys failed. One that is missing or was replaced did not.
func ofKey(key string, err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, storage.ErrChanged) {
		return nil
	}
	return fmt.Errorf("delete %s: %w", key, err)
}

// slashMarkers returns the blobs by which S3 and GCS mark directories.
func slashMarkers(dirKeys []string) []storage.Blob {
	markers := make([]storage.Blob, len(dirKeys))
	for i, key := range dirKeys {
		markers[i].Key = key + "/"
	}
	return markers
}

// paged yields the blobs of each page that next returns, until it reports no more.
func paged(next func() (blobs []storage.Blob, more bool, err error)) iter.Seq2[storage.Blob, error] {
	return func(yield func(storage.Blob, error) bool) {
		for {
			blobs, more, err := next()
			if err != nil {
				yield(storage.Blob{}, err)
				return
			}
			for _, b := range blobs {
				if !yield(b, nil) {
					return
				}
			}
			if !more {
				return
			}
		}
	}
}

func byteRange(offset, length int64) string {
	return fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)
}

// value returns what an SDK's optional field holds, or the zero value.
func value[T any](p *T) (v T) {
	if p != nil {
		return *p
	}
	return v
}

// optional is the inverse of value.
func optional[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}
