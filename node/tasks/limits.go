package tasks

import "time"

const (
	// maxRunning is small because each task uses every core. The second slot lets a small
	// task pass a long one.
	maxRunning = 2

	// MaxSpecBytes bounds a task's spec, with its inline data.
	MaxSpecBytes = 64 << 20

	// maxOpen and maxOpenBytes bound the tasks that one node holds, running or waiting.
	maxOpen      = 1000
	maxOpenBytes = 4 * MaxSpecBytes

	// submitPatience is how long a client waits for a leader. A task that has done its work
	// waits longer for one, or for a peer, than it takes to restart a node.
	submitPatience = 5 * time.Second
	runPatience    = 2 * time.Minute

	// stopPatience is how long a stopping node tries to record why its tasks ended.
	stopPatience = 2 * time.Second

	// maxErrorBytes and maxSampleErrors keep the task history, which every node holds, small.
	maxErrorBytes   = 2 << 10
	maxSampleErrors = 10

	reconcileEvery = time.Second
)
