package spec

import (
	"math"

	"github.com/hengedb/henge/ingest/format"
	"github.com/hengedb/henge/ingest/source"
	"github.com/hengedb/henge/query/chrono"
	"github.com/hengedb/henge/query/jsonobject"
	"github.com/hengedb/henge/query/problem"
)

// Task is a batch ingestion.
type Task struct {
	ID     string // "" if the spec gives none
	Type   string
	Schema *Schema
	Source source.Source
	Format format.Format

	// Without Append, a task replaces each time chunk that it has a row for, and
	// with DropExisting all of Intervals.
	Append, DropExisting bool
	// Intervals are condensed and widened to whole chunks. If there are any, rows outside them are dropped.
	Intervals []chrono.Interval

	MaxRowsPerSegment  int
	MaxParseExceptions int64
	SampleErrors       int // how many the report shows
}

var (
	taskTypes = choice{
		what: "task type", supported: []string{"index_parallel", "index"},
		unsupported: []string{
			"index_hadoop", "index_kafka", "index_kinesis", "index_realtime", "index_realtime_appenderator",
			"compact", "kill", "archive", "restore", "move", "noop", "query_controller",
		},
	}
	configTypes    = choice{what: "type", fallback: "index_parallel", supported: taskTypes.supported}
	partitionTypes = choice{
		what: "partitionsSpec", fallback: "hashed", // as in Druid
		supported: []string{"dynamic"}, unsupported: []string{"hashed", "single_dim", "dimension", "range"},
	}
)

// ParseTask reads the body of a request to start a task.
func ParseTask(raw []byte) (*Task, error) {
	o, err := jsonobject.ParseObject(raw, "", jsonobject.Strict)
	if err != nil {
		return nil, err
	}
	t := &Task{Type: taskTypes.read(o), Schema: new(Schema)}
	if o.Read("id", &t.ID) {
		o.Fail(o.Field("id").Wrap(checkName("task id", t.ID)))
	}
	o.Accept("groupId", "resource", "context", "dataSource")
	o.Require("spec")
	section(o, "spec", t.readSpec)
	if err := o.Finish(); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Task) readSpec(o *jsonobject.Object) {
	configTypes.read(o)
	o.Require("dataSchema", "ioConfig")
	section(o, "dataSchema", t.Schema.read)
	section(o, "ioConfig", t.readIO)
	section(o, "tuningConfig", t.readTuning)
	chunks, err := t.Schema.SegmentGranularity.Bucketer()
	if o.Fail(err); o.Err() != nil {
		return
	}
	for _, interval := range t.Schema.intervals {
		t.Intervals = append(t.Intervals, chrono.Interval{Start: chunks.Bucket(interval.Start).Start, End: chunks.Bucket(interval.End - 1).End})
	}
	t.Intervals = chrono.Condense(t.Intervals)
}

func (t *Task) readIO(o *jsonobject.Object) {
	configTypes.read(o)
	o.Refuse("firehose")
	o.Require("inputSource")
	section(o, "inputSource", func(o *jsonobject.Object) { t.Source = readSource(o) })
	o.Require("inputFormat")
	section(o, "inputFormat", func(o *jsonobject.Object) { t.Format = readFormat(o) })
	t.Append, t.DropExisting = o.Bool("appendToExisting", false), o.Bool("dropExisting", false)
	switch {
	case t.DropExisting && t.Append:
		o.Failf("dropExisting", problem.Invalid, "cannot be true together with appendToExisting")
	case t.DropExisting && len(t.Schema.intervals) == 0:
		o.Failf("dropExisting", problem.Invalid, "needs the intervals to drop, in the granularitySpec")
	}
}

// harmlessTuning is about Druid's memory, processes and file layout.
var harmlessTuning = []string{
	"appendableIndexSpec", "awaitSegmentAvailabilityTimeoutMillis", "buildV9Directly", "chatHandlerNumRetries",
	"chatHandlerTimeout", "indexSpec", "indexSpecForIntermediatePersists", "logParseExceptions", "maxAllowedLockCount",
	"maxBytesInMemory", "maxColumnsToMerge", "maxNumConcurrentSubTasks", "maxNumSegmentsToMerge", "maxNumSubTasks",
	"maxPendingPersists", "maxRetry", "maxRowsInMemory", "maxTotalRows", "numPersistThreads", "publishTimeout",
	"pushTimeout", "rowFlushBoundary", "segmentWriteOutMediumFactory", "skipBytesInMemoryOverheadCheck",
	"splitHintSpec", "taskStatusCheckPeriodMs", "totalNumMergeTasks",
}

func (t *Task) readTuning(o *jsonobject.Object) {
	configTypes.read(o)
	o.Accept(harmlessTuning...)
	t.MaxRowsPerSegment = DefaultMaxRowsPerSegment
	t.readRowLimit(o, "targetPartitionSize")
	t.readRowLimit(o, "maxRowsPerSegment")
	if o.Field("partitionsSpec") != nil {
		section(o, "partitionsSpec", func(o *jsonobject.Object) {
			partitionTypes.read(o)
			o.Accept("maxTotalRows")
			t.readRowLimit(o, "maxRowsPerSegment")
		})
	}
	if o.Int("numShards", -1) != -1 {
		o.Refuse("numShards")
	}
	refuseLists(o, "partitionDimensions")
	if o.Bool("forceGuaranteedRollup", false) {
		o.Refuse("forceGuaranteedRollup")
	}
	if t.MaxParseExceptions = o.Int("maxParseExceptions", math.MaxInt64); t.MaxParseExceptions < 0 {
		o.Failf("maxParseExceptions", problem.Invalid, "must not be negative")
	}
	if o.Bool("reportParseExceptions", false) {
		t.MaxParseExceptions = 0
	}
	t.SampleErrors = int(min(max(o.Int("maxSavedParseExceptions", 0), minSampleErrors), maxSampleErrors))
}

func (t *Task) readRowLimit(o *jsonobject.Object, name string) {
	switch rows := o.Int(name, -1); {
	case rows > 0:
		t.MaxRowsPerSegment = int(min(rows, math.MaxInt32))
	case rows != -1: // Druid's old way to say "unset"
		o.Failf(name, problem.Invalid, "must be greater than 0")
	}
}
