package main

// minimumHeap is counted by the collector but never touched, so it takes no real
// memory. Segments are mapped, which leaves the heap so small that without it
// the collector would run every few queries.
const minimumHeap = 96 << 20

// reserveHeap holds minimumHeap until the result is dropped.
func reserveHeap() []byte { return make([]byte, minimumHeap) }
