package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"
	"github.com/hashicorp/go-retryablehttp"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	gcs "google.golang.org/api/storage/v1"

	"tarn/internal/storage"
)

// gcsBucket uses Google's generated client of the JSON API. The larger
// cloud.google.com/go/storage would bring xDS and a metrics exporter along.
type gcsBucket struct {
	objects  *gcs.ObjectsService
	name     string
	partSize int64
}

const gcsAdvice = "set GOOGLE_APPLICATION_CREDENTIALS, or run gcloud auth application-default login"

func openGCS(ctx context.Context, s Settings) (storage.Bucket, error) {
	if emulator := os.Getenv("STORAGE_EMULATOR_HOST"); emulator != "" && s.Endpoint == "" {
		if s.Endpoint, s.Anonymous = emulator, true; !strings.Contains(emulator, "://") {
			s.Endpoint = "http://" + emulator
		}
	}
	retrying := retryablehttp.NewClient()
	retrying.HTTPClient, retrying.Logger = &http.Client{Transport: newTransport()}, nil
	retrying.RetryMax, retrying.RetryWaitMin, retrying.RetryWaitMax = maxAttempts-1, s.MaxBackoff/16, s.MaxBackoff
	retrying.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client := retrying.StandardClient()
	if !s.Anonymous {
		found, err := googleCredentials(s.CredentialsFile)
		if err != nil {
			return nil, fault(storage.ErrCredentials, "%v; %s", err, gcsAdvice)
		}
		client.Transport = bearer{found, client.Transport}
	}
	endpoint := strings.TrimSuffix(cmp.Or(s.Endpoint, "https://storage.googleapis.com"), "/") + "/storage/v1/"
	service, err := gcs.NewService(ctx, option.WithHTTPClient(client), option.WithEndpoint(endpoint))
	if err != nil {
		return nil, err
	}
	return &gcsBucket{objects: service.Objects, name: s.Bucket.Authority(), partSize: s.PartSize}, nil
}

func googleCredentials(file string) (*auth.Credentials, error) {
	options := &credentials.DetectOptions{Scopes: []string{gcs.DevstorageReadWriteScope}}
	if file != "" {
		return credentials.NewCredentialsFromFile(credentials.ServiceAccount, file, options)
	}
	return credentials.DetectDefault(options)
}

// bearer signs requests with a Google access token.
type bearer struct {
	tokens auth.TokenProvider
	next   http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	token, err := b.tokens.Token(r.Context())
	if err != nil {
		return nil, cmp.Or(r.Context().Err(), noCredentials(err, gcsAdvice))
	}
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+token.Value)
	return b.next.RoundTrip(r)
}

func explainGCS(err error) error {
	if failed, ok := errors.AsType[credentialsError](err); ok {
		return failed.explained
	}
	failed, answered := errors.AsType[*googleapi.Error](err)
	if err == nil {
		return nil
	} else if !answered {
		return unanswered(err)
	}
	said := fmt.Sprintf("%d %.300s", failed.Code, cmp.Or(failed.Message, strings.TrimSpace(failed.Body)))
	switch {
	case failed.Code == http.StatusNotFound && strings.Contains(said, "bucket does not exist"):
		return errNoGCSBucket
	case failed.Code == http.StatusUnauthorized && strings.Contains(strings.ToLower(said), "expired"):
		return fault(storage.ErrExpired, "%s; renew them", said)
	default:
		return byStatus(failed.Code, said)
	}
}

var errNoGCSBucket = fault(storage.ErrNoBucket, "create it, or check its name")

func (b *gcsBucket) List(ctx context.Context, listing storage.Listing) iter.Seq2[storage.Blob, error] {
	call := b.objects.List(b.name).Context(ctx).Prefix(listing.Prefix).
		Fields("items(name,size,updated,generation)", "prefixes", "nextPageToken")
	if listing.Shallow {
		call.Delimiter("/")
	}
	if listing.From != "" {
		call.StartOffset(listing.From)
	}
	if listing.PageSize > 0 {
		call.MaxResults(int64(listing.PageSize))
	}
	return paged(func() (blobs []storage.Blob, more bool, err error) {
		page, err := call.Do()
		if err = explainGCS(err); errors.Is(err, fs.ErrNotExist) { // a listing has nothing else to miss
			return nil, false, errNoGCSBucket
		} else if err != nil {
			return nil, false, err
		}
		for _, o := range page.Items {
			updated, _ := time.Parse(time.RFC3339Nano, o.Updated) // the generation tells versions apart anyway
			blobs = append(blobs, storage.Blob{
				Key: o.Name, Size: int64(o.Size), ModTime: updated, ETag: strconv.FormatInt(o.Generation, 10),
			})
		}
		for _, prefix := range page.Prefixes {
			blobs = append(blobs, storage.Blob{Key: prefix})
		}
		call.PageToken(page.NextPageToken)
		return blobs, page.NextPageToken != "", nil
	})
}

// generation reads back the ETag that List made up.
func generation(etag string) int64 {
	n, _ := strconv.ParseInt(etag, 10, 64)
	return n
}

func (b *gcsBucket) Read(
	ctx context.Context, key, etag string, offset, length int64,
) (io.ReadCloser, storage.Blob, error) {
	call := b.objects.Get(b.name, key).Context(ctx)
	if length >= 0 {
		call.Header().Set("Range", byteRange(offset, length))
	}
	response, err := call.Download() //nolint:bodyclose // the caller closes it
	if err != nil {
		return nil, storage.Blob{}, explainGCS(err)
	}
	blob := storage.Blob{Key: key, Size: response.ContentLength, ETag: response.Header.Get("X-Goog-Generation")}
	switch {
	case etag != "" && blob.ETag != etag:
		err = storage.ErrChanged
	case blob.Size < 0 || response.Header.Get("X-Goog-Stored-Content-Encoding") == "gzip":
		// GCS unpacks such an object as it sends it, and ignores the range.
		err = errors.New("it is stored with Content-Encoding: gzip; upload it without that")
	default:
		return response.Body, blob, nil
	}
	return nil, blob, errors.Join(err, response.Body.Close())
}

func (b *gcsBucket) Write(ctx context.Context, key string, content io.ReadSeeker) error {
	_, err := b.objects.Insert(b.name, &gcs.Object{Name: key}).Context(ctx).
		Media(content, googleapi.ContentType("application/octet-stream"), googleapi.ChunkSize(0)).Do()
	return explainGCS(err)
}

func (b *gcsBucket) Copy(ctx context.Context, from storage.Blob, toKey, mark string) error {
	source, err := b.objects.Get(b.name, from.Key).Context(ctx).Do()
	if err != nil {
		return explainGCS(err)
	} else if source.Generation != generation(from.ETag) {
		return storage.ErrChanged
	}
	target := &gcs.Object{
		ContentType: source.ContentType, ContentEncoding: source.ContentEncoding, StorageClass: source.StorageClass,
		Metadata: map[string]string{},
	}
	maps.Copy(target.Metadata, source.Metadata)
	target.Metadata[markKey] = mark
	call := b.objects.Rewrite(b.name, from.Key, b.name, toKey, target).Context(ctx).
		IfSourceGenerationMatch(source.Generation).MaxBytesRewrittenPerCall(b.partSize)
	if key, _, _ := strings.Cut(source.KmsKeyName, "/cryptoKeyVersions/"); key != "" {
		call.DestinationKmsKeyName(key)
	}
	for {
		progress, err := call.Do()
		if err != nil || progress.Done {
			return explainGCS(err)
		}
		call.RewriteToken(progress.RewriteToken)
	}
}

func (b *gcsBucket) Mark(ctx context.Context, key string) (string, error) {
	o, err := b.objects.Get(b.name, key).Context(ctx).Do()
	if err != nil {
		return "", explainGCS(err)
	}
	return o.Metadata[markKey], nil
}

func (b *gcsBucket) Delete(ctx context.Context, blobs []storage.Blob) error {
	return storage.Each(ctx, blobs, func(blob storage.Blob) error {
		call := b.objects.Delete(b.name, blob.Key).Context(ctx)
		if blob.ETag != "" {
			call.IfGenerationMatch(generation(blob.ETag))
		}
		return ofKey(blob.Key, explainGCS(call.Do()))
	})
}

func (b *gcsBucket) AddMarker(ctx context.Context, dirKey string) error {
	return b.Write(ctx, dirKey+"/", strings.NewReader(""))
}

func (b *gcsBucket) DeleteMarkers(ctx context.Context, dirKeys []string) error {
	return b.Delete(ctx, slashMarkers(dirKeys))
}
