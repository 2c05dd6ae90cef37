package s3events

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func objectJSON(bucket, key string) string {
	return fmt.Sprintf(`{"bucket": {"name": %q}, "object": {"key": %q, "size": 7}}`, bucket, key)
}

func fromS3(bucket string, keys ...string) string {
	var records []string
	for _, key := range keys {
		records = append(records, `{"eventName": "ObjectCreated:Put", "s3": `+objectJSON(bucket, key)+`}`)
	}
	return `{"Records": [` + strings.Join(records, ",") + `]}`
}

func fromEventBridge(key string) string {
	return `{"source": "aws.s3", "detail-type": "Object Created", "detail": ` + objectJSON("b", key) + `}`
}

func throughSNS(message string) string {
	return fmt.Sprintf(`{"Type": "Notification", "Message": %q}`, message)
}

func TestChangedLogs(t *testing.T) {
	const commit, test = "t/_delta_log/00000000000000000001.json", `{"Service": "Amazon S3", "Event": "s3:TestEvent"}`
	for name, c := range map[string]struct {
		body, tables string
		malformed    bool
	}{
		"a commit":           {body: fromS3("b", commit), tables: "t"},
		"a sidecar":          {body: fromS3("b", "a/t/_delta_log/_sidecars/x.parquet"), tables: "a/t"},
		"an encoded key":     {body: fromS3("b", "a+b%2B%2520%C3%A9%3D/_delta_log/1.json"), tables: "a b+%20é="},
		"encoded slashes":    {body: fromS3("b", "t%2F_delta_log%2F1.json"), tables: "t"},
		"an unencoded key":   {body: fromS3("b", "100%/_delta_log/1.json"), tables: "100%"},
		"a bucket's root":    {body: fromS3("b", "_delta_log/1.json"), tables: "."},
		"other files":        {body: fromS3("b", "t/part-0.parquet", "t/my_delta_log/1.json", "t/_delta_log.txt")},
		"SNS":                {body: throughSNS(fromS3("b", commit)), tables: "t"},
		"EventBridge":        {body: fromEventBridge("a+b/_delta_log/1.json"), tables: "a+b,a b"},
		"EventBridge by SNS": {body: throughSNS(fromEventBridge(commit)), tables: "t"},
		"a test":             {body: test},
		"a test by SNS":      {body: throughSNS(test)},

		"one bad record":  {body: fromS3("b", "", commit), tables: "t", malformed: true},
		"no JSON":         {body: "hello", malformed: true},
		"null":            {body: "null", malformed: true},
		"cut short":       {body: fromS3("b", commit)[:40], malformed: true},
		"another shape":   {body: `{"Records": 5}`, malformed: true},
		"another service": {body: `{"source": "aws.ec2", "detail": {"state": "running"}}`, malformed: true},
		"text by SNS":     {body: throughSNS("hello"), malformed: true},
		"deep nesting":    {body: strings.Repeat("[", 100_000), malformed: true},
		"a bad bucket":    {body: fromS3("a:b", commit), malformed: true},
		"a NUL":           {body: fromS3("b", "%00"+commit), malformed: true},
		"a long key":      {body: fromS3("b", strings.Repeat("a/", 600)+commit), malformed: true},
	} {
		logs, err := changedLogs(c.body)
		var tables []string
		for _, log := range slices.Compact(logs) {
			table, _ := strings.CutPrefix(log.Parent().String(), "s3://b/")
			tables = append(tables, max(table, "."))
		}
		if got := strings.Join(tables, ","); got != c.tables || (err != nil) != c.malformed {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.tables)
		}
	}
}

func TestParseQueue(t *testing.T) {
	for host, region := range map[string]string{
		"sqs.eu-west-1.amazonaws.com": "eu-west-1", "us-gov-west-1.queue.amazonaws.com": "us-gov-west-1",
		"sqs.cn-north-1.amazonaws.com.cn": "cn-north-1", "vpce-1a.sqs.us-east-2.vpce.amazonaws.com": "us-east-2",
		"127.0.0.1:9324": "", "sqs.eu-west-1.amazonaws.com.example": "",
	} {
		if q, err := ParseQueue("https://" + host + "/1/lake"); err != nil || q.region != region {
			t.Errorf("%s: got %+v and %v, want the region %q", host, q, err, region)
		}
	}
	for _, text := range []string{"lake", "arn:aws:sqs:eu-west-1:1:lake", "https://host/", "https://me:hush@host/1/q"} {
		if _, err := ParseQueue(text); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
