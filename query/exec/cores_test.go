package exec

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hengedb/henge/segments"
)

func TestCoresGoByPriorityAndThenInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &cores{count: 1, levels: map[int]priorityLevel{}}
		if err := c.acquire(t.Context(), 0); err != nil {
			t.Fatal(err)
		}
		order := make(chan string, 8)
		abandoned, abandon := context.WithCancel(t.Context())
		for i, name := range []string{"first", "abandoned", "second", "urgent"} {
			go func() {
				ctx, priority := t.Context(), i/3
				if name == "abandoned" {
					ctx = abandoned
				}
				defer c.enlist(priority)()
				for step := 0; step < 2 && c.acquire(ctx, priority) == nil; step++ {
					order <- name
					time.Sleep(time.Second) // on the test's own clock: until the others are waiting
					c.release(priority)
				}
			}()
			synctest.Wait()
		}
		abandon()
		synctest.Wait()
		c.release(0)
		for _, want := range []string{"urgent", "urgent", "first", "second", "first", "second"} {
			if got := <-order; got != want {
				t.Fatalf("%s ran in place of %s", got, want)
			}
		}
		time.Sleep(time.Minute)
	})
}

func TestAStuckStepDoesNotKeepItsCore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		engine, segment, unstick := NewEngine(Config{Workers: 1}), new(segments.Segment), make(chan error)
		go func() { unstick <- engine.step(t.Context(), segment, func() error { return <-unstick }) }()
		synctest.Wait()
		if err := engine.step(t.Context(), segment, func() error { unstick <- nil; return <-unstick }); err != nil {
			t.Error(err)
		}
		if engine.cores.running != 0 {
			t.Errorf("%d cores are still taken", engine.cores.running)
		}
	})
}
