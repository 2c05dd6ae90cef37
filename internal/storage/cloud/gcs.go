package cloud

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"tarn/internal/storage"
)

// gcsBucket uses an object's generation as its ETag.
type gcsBucket struct {
	*gcsClient
	objects  string // the path of its objects, below an API's root
	partSize int64
}

const gcsAPI = "/storage/v1"

func openGCS(s Settings) (storage.Bucket, error) {
	client, err := newGCSClient(s)
	return &gcsBucket{client, "/b/" + escapeSegment(s.Bucket.Authority()) + "/o", s.PartSize}, err
}

func (b *gcsBucket) object(key string) string { return b.objects + "/" + escapeSegment(key) }

// gcsProperties are what a copy keeps.
type gcsProperties struct {
	ContentType     string            `json:"contentType,omitempty"`
	ContentEncoding string            `json:"contentEncoding,omitempty"`
	StorageClass    string            `json:"storageClass,omitempty"`
	Metadata        map[string]string `json:"metadata"`
}

type gcsObject struct {
	gcsProperties
	Name, Generation, KMSKeyName string
	Size                         int64 `json:",string"`
	Updated                      time.Time
}

func (b *gcsBucket) List(ctx context.Context, listing storage.Listing) iter.Seq2[storage.Blob, error] {
	query := url.Values{"prefix": {listing.Prefix},
		"fields": {"items(name,size,updated,generation),prefixes,nextPageToken"}}
	if listing.Shallow {
		query.Set("delimiter", "/")
	}
	if listing.From != "" {
		query.Set("startOffset", listing.From)
	}
	if listing.PageSize > 0 {
		query.Set("maxResults", strconv.Itoa(int(listing.PageSize)))
	}
	return paged(func() (blobs []storage.Blob, more bool, err error) {
		var page struct {
			Items         []gcsObject
			Prefixes      []string
			NextPageToken string
		}
		err = b.call(ctx, gcsRequest{method: http.MethodGet, path: gcsAPI + b.objects, query: query}, &page)
		if errors.Is(err, fs.ErrNotExist) { // a listing has nothing else to miss
			err = errNoBucket
		}
		for _, o := range page.Items {
			blobs = append(blobs, storage.Blob{Key: o.Name, Size: o.Size, ModTime: o.Updated, ETag: o.Generation})
		}
		for _, prefix := range page.Prefixes {
			blobs = append(blobs, storage.Blob{Key: prefix})
		}
		query.Set("pageToken", page.NextPageToken)
		return blobs, page.NextPageToken != "", err
	})
}

func (b *gcsBucket) Read(
	ctx context.Context, key, etag string, offset, length int64,
) (io.ReadCloser, storage.Blob, error) {
	r := gcsRequest{method: http.MethodGet, path: gcsAPI + b.object(key), query: url.Values{"alt": {"media"}}}
	if length >= 0 {
		r.header = http.Header{"Range": {byteRange(offset, length)}}
	}
	response, err := b.send(ctx, r)
	if err != nil {
		return nil, storage.Blob{}, err
	}
	blob := storage.Blob{Key: key, Size: response.ContentLength, ETag: response.Header.Get("X-Goog-Generation")}
	switch {
	case etag != "" && blob.ETag != etag:
		err = storage.ErrChanged
	case response.Header.Get("X-Goog-Stored-Content-Encoding") == "gzip":
		// GCS unpacks such an object as it sends it, and ignores the range.
		err = errors.New("it is stored with Content-Encoding: gzip; upload it without that")
	default:
		return response.Body, blob, nil
	}
	return nil, blob, errors.Join(err, response.Body.Close())
}

func (b *gcsBucket) Write(ctx context.Context, key string, content io.ReadSeeker) error {
	return b.call(ctx, gcsRequest{
		method: http.MethodPost, path: "/upload" + gcsAPI + b.objects, body: content,
		query:  url.Values{"uploadType": {"media"}, "name": {key}},
		header: http.Header{"Content-Type": {"application/octet-stream"}},
	}, nil)
}

func (b *gcsBucket) describe(ctx context.Context, key string) (o gcsObject, err error) {
	err = b.call(ctx, gcsRequest{method: http.MethodGet, path: gcsAPI + b.object(key)}, &o)
	return o, err
}

// Copy is a rewrite, which the service does a part at a time.
func (b *gcsBucket) Copy(ctx context.Context, from storage.Blob, toKey, mark string) error {
	source, err := b.describe(ctx, from.Key)
	if err != nil {
		return err
	} else if source.Generation != from.ETag {
		return storage.ErrChanged
	}
	source.Metadata = marked(source.Metadata, mark)
	properties, _ := json.Marshal(source.gcsProperties) // only strings
	r := gcsRequest{
		method: http.MethodPost, path: gcsAPI + b.object(from.Key) + "/rewriteTo" + b.object(toKey),
		query: url.Values{
			"ifSourceGenerationMatch": {from.ETag}, "maxBytesRewrittenPerCall": {strconv.FormatInt(b.partSize, 10)},
		},
		header: http.Header{"Content-Type": {"application/json"}}, body: bytes.NewReader(properties),
	}
	if key, _, _ := strings.Cut(source.KMSKeyName, "/cryptoKeyVersions/"); key != "" {
		r.query.Set("destinationKmsKeyName", key)
	}
	for {
		var progress struct {
			Done         bool
			RewriteToken string
		}
		if err := b.call(ctx, r, &progress); err != nil || progress.Done {
			return err
		} else if progress.RewriteToken == "" {
			return errors.New("the store neither finished the copy nor said how to go on")
		}
		r.query.Set("rewriteToken", progress.RewriteToken)
	}
}

func (b *gcsBucket) Mark(ctx context.Context, key string) (string, error) {
	o, err := b.describe(ctx, key)
	return o.Metadata[markKey], err
}

func (b *gcsBucket) Delete(ctx context.Context, blobs []storage.Blob) error {
	return storage.Each(ctx, blobs, func(blob storage.Blob) error {
		r := gcsRequest{method: http.MethodDelete, path: gcsAPI + b.object(blob.Key)}
		if blob.ETag != "" {
			r.query = url.Values{"ifGenerationMatch": {blob.ETag}}
		}
		return ofKey(blob.Key, b.call(ctx, r, nil))
	})
}

func (b *gcsBucket) AddMarker(ctx context.Context, dirKey string) error {
	return b.Write(ctx, dirKey+"/", strings.NewReader(""))
}

func (b *gcsBucket) DeleteMarkers(ctx context.Context, dirKeys []string) error {
	return b.Delete(ctx, slashMarkers(dirKeys))
}
