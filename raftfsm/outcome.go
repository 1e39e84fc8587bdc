package raftfsm

import "fmt"

// Rejection says why a command was not applied.
type Rejection string

// The rejections. All but Unknowable are definite: the command has not taken effect, and
// no copy of it that is still in flight will.
const (
	Malformed      Rejection = "malformed"      // no correct node sends this command
	AlreadyFounded Rejection = "alreadyFounded" // the cluster has another id
	NodeRetired    Rejection = "nodeRetired"    // a retired id cannot come back
	KeyUsed        Rejection = "keyUsed"        // an idempotency key is already stored
	SchemaChanged  Rejection = "schemaChanged"  // the schema version is not the current one
	TaskExists     Rejection = "taskExists"     // another submission has the task's id
	TaskEnded      Rejection = "taskEnded"      // the task's attempt is not the running one
	Overtaken      Rejection = "overtaken"      // an overlapping replace published first
	InputChanged   Rejection = "inputChanged"   // a segment to remove is gone, revised or claimed by another
	SpansReplace   Rejection = "spansReplace"   // a merge would mix rows from before and after an open replace's start
	TooFewHolders  Rejection = "tooFewHolders"  // fewer than min(Replicas, members) current members hold a file
	BelowHorizon   Rejection = "belowHorizon"   // a file is stamped so early that it may have been deleted
	LookupNotNewer Rejection = "lookupNotNewer" // a lookup's version does not sort after the stored one
	LookupsFull    Rejection = "lookupsFull"    // the lookups would pass MaxLookups or MaxLookupBytes
	NoSuchLookup   Rejection = "noSuchLookup"   // there is nothing to delete
	UploadLost     Rejection = "uploadLost"     // a part of an upload is missing, or finds no room
	// Unknowable answers a publish whose first outcome, if it had one, is no longer stored.
	Unknowable Rejection = "unknowable"
)

// Outcome is the state machine's answer to a command.
type Outcome struct {
	// Index is where the command took effect or was rejected; for a repeated publish, the first time.
	Index uint64 `json:"index"`
	// Rejection is empty if the command was applied.
	Rejection Rejection `json:"rejection,omitzero"`
	// Detail explains the rejection in words.
	Detail string `json:"detail,omitzero"`
}

// Rejected reports whether the command was refused.
func (o Outcome) Rejected() bool { return o.Rejection != "" }

func reject(why Rejection, format string, args ...any) Outcome {
	return Outcome{Rejection: why, Detail: fmt.Sprintf(format, args...)}
}
