package api

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

const lookupRoot = "/druid/coordinator/v1/lookups"

func mapLookup(version, entries string) string {
	return `{"version":"` + version + `","lookupExtractorFactory":{"type":"map","map":{` + entries + `}}}`
}

func (a answer) accepted() {
	a.t.Helper()
	if a.status != http.StatusAccepted {
		a.t.Errorf("%s answered %d %s", a.request, a.status, a.body)
	}
}

func TestLookupRoutes(t *testing.T) {
	c := serve(t)
	const config, sites = lookupRoot + "/config", lookupRoot + "/config/__default/sites"
	c.call("GET "+config+"?discover=true", "").want(200, `["__default"]`)
	c.call("POST "+config, "{}").accepted()
	c.call("POST "+config, `{"__default": {"sites": `+mapLookup("v1", `"a":"x"`)+`}, "hot": {"h": `+mapLookup("v1", "")+`}}`).accepted()
	c.call("POST "+sites, mapLookup("v2", `"b": "B", "a": 1.50, "gone": null`)).accepted()

	c.call("POST "+sites, mapLookup("v2", "")).want(409, "v2")
	c.call("POST "+sites, `{"version": "v3", "lookupExtractorFactory": {"type": "cachedNamespace"}}`).want(501, "cachedNamespace")
	c.call("POST "+sites, `{"lookupExtractorFactory": {"type": "map", "map": {}}}`).want(400, "version")
	c.call("POST "+sites, `{"version": "v3", "lookupExtractorFactory": {"type": "map", "map": {}, "isOneToOn": true}}`).want(400, "isOneToOne")
	c.call("POST "+sites, `{"version": "v3", "lookupExtractorFactory": {"type": "map", "map": [1]}}`).want(400, "map")
	c.call("POST "+sites, mapLookup("v3", `"a": ["x"]`)).want(400, "map.a")
	c.call("POST "+sites, mapLookup("v3", `"a": "x", "a": "y"`)).want(400)
	c.call("POST "+config, `{"__default": {"new": `+mapLookup("v1", "")+`, "sites": null}}`).want(400)
	c.call("POST "+config, `{"__default": 3}`).want(400)
	c.call("POST "+config, `{"all": {"n": `+mapLookup("v1", "")+`}}`).want(400, "tier")

	spec, address := mapLookup("v2", `"b":"B","a":"1.50"`), strings.TrimPrefix(c.base, "http://")
	onNode := `{"current":{"sites":` + spec + `},"toLoad":{},"toDrop":[]}`
	for path, want := range map[string]string{
		config:                                          `["__default","hot"]`,
		config + "/all":                                 `{"__default":{"sites":` + spec + `},"hot":{"h":` + mapLookup("v1", "") + `}}`,
		config + "/__default":                           `["sites"]`,
		config + "/__default?detailed=true":             `{"sites":` + spec + `}`,
		sites:                                           spec,
		lookupRoot + "/status":                          `{"__default":{"sites":{"loaded":true}},"hot":{"h":{"loaded":true}}}`,
		lookupRoot + "/status/hot?detailed=true":        `{"h":{"loaded":true,"pendingNodes":[]}}`,
		lookupRoot + "/status/__default/sites":          `{"loaded":true}`,
		lookupRoot + "/nodeStatus?detailed=false":       `{"__default":{"` + address + `":{"current":{"sites":"v2"},"toLoad":{},"toDrop":[]}},"hot":{}}`,
		lookupRoot + "/nodeStatus/__default":            `{"` + address + `":` + onNode + `}`,
		lookupRoot + "/nodeStatus/__default/" + address: onNode,
		"/druid/listen/v1/lookups":                      `{"sites":` + spec + `}`,
		"/druid/listen/v1/lookups/sites":                spec,
		"/druid/v1/lookups/introspect/sites":            `{"b":"B","a":"1.50"}`,
		"/druid/v1/lookups/introspect/sites/keys":       `["b","a"]`,
		"/druid/v1/lookups/introspect/sites/values":     `["B","1.50"]`,
	} {
		if got := c.call("GET "+path, "").want(200).body; got != want {
			t.Errorf("%s\n got %s\nwant %s", path, got, want)
		}
	}

	c.call("DELETE "+sites, "").accepted()
	c.call("DELETE "+config+"/hot", "").accepted()
	c.call("DELETE "+sites, "").want(404)
	for _, path := range []string{sites, config + "/hot", lookupRoot + "/status/hot", "/druid/listen/v1/lookups/sites", lookupRoot + "/nodeStatus/__default/x:1"} {
		c.call("GET "+path, "").want(404)
	}
	c.call("GET "+config, "").want(200, "[]")
}

func TestAPushSchemaReadsTheClockAnew(t *testing.T) {
	c := serve(t)
	withTransform := func(name string) string {
		return `{"timestampSpec": {"column": "ts"}, "metricsSpec": [{"type": "longMax", "name": "latest", "fieldName": "seen"}],
			"transformSpec": {"transforms": [{"type": "expression", "name": "` + name + `", "expression": "now()"}]}}`
	}
	c.call("PUT /v1/datasources/ads", withTransform("__time")).want(400, "now()")
	c.call("PUT /v1/datasources/ads", withTransform("seen")).want(200)
	c.call("POST /v1/datasources/ads/rows", rows).want(200)
	time.Sleep(2 * time.Millisecond)
	before := time.Now().UnixMilli()
	c.call("POST /v1/datasources/ads/rows", rows).want(200)
	body := c.call("POST /druid/v2", `{"queryType": "timeseries", "dataSource": "ads", "intervals": "2026/2027", "granularity": "all",
		"aggregations": [{"type": "longMax", "name": "t", "fieldName": "latest"}]}`).want(200).body
	var got []struct {
		Result map[string]int64 `json:"result"`
	}
	if err := json.Unmarshal([]byte(body), &got); err != nil || got[0].Result["t"] < before {
		t.Errorf("got %s (%v), want %d or later", body, err, before)
	}
}

func TestDataSourceColumns(t *testing.T) {
	c := serve(t)
	c.call("PUT /v1/datasources/ads", `{"timestampSpec": {"column": "ts"}, "dimensionsSpec": {"dimensions": ["site"]},
		"metricsSpec": [{"type": "count", "name": "n"}, {"type": "stringLast", "name": "last", "fieldName": "site"}]}`).want(200)
	c.call("POST /v1/datasources/ads/rows", rows).want(200)
	for suffix, want := range map[string]string{
		"":                             `{"dimensions":["site"],"metrics":["last","n"]}`,
		"/dimensions":                  `["site"]`,
		"/metrics/?interval=2026/2027": `["last","n"]`,
		"/metrics?interval=2020/2021":  `[]`,
	} {
		c.call("GET /druid/v2/datasources/ads"+suffix, "").want(200, want)
	}
	c.call("GET /druid/v2/datasources/ads?interval=soon", "").want(400, "interval")
}
