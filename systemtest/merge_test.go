package systemtest

import "testing"

// Scripts, and sketches past a batch of groups, look at their context while the nodes' results are merged.
func TestScriptsAndManySketchesMergeAcrossNodes(t *testing.T) {
	t.Parallel()
	all := startCluster(t, "--enable-javascript")
	for day := range 6 {
		pushKeys(all[day%3], 1+day, 5000)
	}
	for _, n := range all {
		n.expectJSON(query(`{"queryType": "groupBy", "dataSource": "keys", "intervals": "2026/2027", "granularity": "all",
			"dimensions": ["key"], "limitSpec": {"type": "default", "limit": 1}, "context": {"resultAsArray": true},
			"aggregations": [{"type": "thetaSketch", "name": "days", "fieldName": "__time"},
				{"type": "javascript", "name": "n", "fieldNames": ["key"], "fnReset": "function() { return 0 }",
				 "fnAggregate": "function(n) { return n + 1 }", "fnCombine": "function(a, b) { return a + b }"}]}`), `[["0", 6, 6]]`)
	}
}
