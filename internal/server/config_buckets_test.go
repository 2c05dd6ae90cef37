package server_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tarn/internal/server"
	"tarn/internal/storage"
	"tarn/internal/storage/cloud"
)

func TestBuckets(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"key.json": "{}", "tarn.yaml": `
sqlAddr: 0.0.0.0:5433 # which only a server minds
storage:
  buckets:
    - &shared
      endpoint: https://store.example:9000
      bucket: s3a://one/
      region: eu-west-1
      profile: lake
      virtualHost: yes
    - {<<: *shared, bucket: "s3://two", profile: null, anonymous: true}
    - bucket: gs://one
      credentialsFile: key.json
    - bucket: wasbs://one@account.blob.core.windows.net
      connectionStringVariable: LAKE
`} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	root := func(text string) storage.Location { l, _ := storage.Parse(text); return l }
	const endpoint = "https://store.example:9000"
	want := []cloud.Settings{
		{Bucket: root("s3://one"), Endpoint: endpoint, Region: "eu-west-1", VirtualHost: true, Profile: "lake"},
		{Bucket: root("s3://two"), Endpoint: endpoint, Region: "eu-west-1", VirtualHost: true, Anonymous: true},
		{Bucket: root("gs://one"), CredentialsFile: filepath.Join(dir, "key.json")},
		{Bucket: root("abfss://one@account.dfs.core.windows.net"), ConnectionStringVariable: "LAKE"},
	}
	if got, err := server.LoadBuckets(filepath.Join(dir, "tarn.yaml")); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v and %v\nwant %+v", got, err, want)
	}
}

func TestMistakesInBucketsNameTheFixButNoSecret(t *testing.T) {
	const s3, gs, azure = `bucket: "s3://b", `, `bucket: "gs://b", `, `bucket: "abfss://c@a.dfs.core.windows.net", `
	mistakes := map[string]string{
		"storage: {bukets: []}":                    `the nearest is "storage.buckets"`,
		"buckets: []":                              `the nearest is "storage.buckets"`,
		"storage: {buckets: {b: {region: x}}}":     "is a list",
		"storage: {buckets: [hush]}":               `"key: value"`,
		"warehouse: s3://me:hush@b/w":              "with no credentials",
		"warehouse: hdfs://namenode/w":             "unsupported storage",
		"sync: {sqsQueueUrl: 'https://:hush@h/q'}": "a queue's URL",
	}
	for item, want := range map[string]string{
		s3 + "endpont: hush":                           `tarn.yaml:3: unknown key "endpont"; the nearest is "endpoint"`,
		`buckit: "s3://b"`:                             `the nearest is "bucket"`,
		s3 + "secretAccessKey: hush":                   "no secret goes in this file",
		azure + "connectionString: hush":               "no secret goes in this file",
		"region: eu-west-1":                            "say which bucket",
		"bucket: b":                                    "s3://NAME",
		"bucket: /lake":                                "s3://NAME",
		`bucket: "s3://b/tables"`:                      "no path",
		`bucket: "s3://me:hush@b"`:                     "credentials",
		s3 + `endpoint: "localhost:9000"`:              "write a URL",
		s3 + `endpoint: "https://me:hush@h"`:           "no credentials",
		azure + `endpoint: "https://h/?sig=hush"`:      "or query",
		s3 + "anonymous: hush":                         "true or false",
		s3 + "region: [a]":                             "plain value",
		s3 + "region: a, region: b":                    "each key once",
		gs + "region: eu-west-1":                       "region: this is for s3:// buckets, not for gs://b",
		s3 + "credentialsFile: /":                      "this is for gs:// buckets",
		gs + `credentialsFile: '{"key": "hush"}'`:      "no such file",
		gs + "credentialsFile: /, anonymous: true":     "takes no credentials",
		azure + "connectionStringVariable: Key=hush":   "not its value",
		s3 + `region: a}` + "\n  - {bucket: 's3a://b'": "listed twice",
	} {
		mistakes[fmt.Sprintf("storage:\n  buckets:\n  - {%s}", item)] = want
	}
	for text, want := range mistakes {
		_, err := load(t, text, nil, nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
