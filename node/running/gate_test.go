package running

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/hengedb/henge/query/problem"
)

func TestTheQueueGoesByPriorityAndIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := &gate{places: 1, queueLength: 4}
		if err := g.enter(t.Context(), 0); err != nil {
			t.Fatal(err)
		}
		var order []int
		impatient, giveUp := context.WithCancel(t.Context())
		for i, priority := range []int{0, 5, 0} {
			go func() {
				if g.enter(t.Context(), priority) == nil {
					order = append(order, i)
					g.leave()
				}
			}()
			synctest.Wait()
		}
		go func() {
			if err := g.enter(impatient, 9); !errors.Is(err, context.Canceled) {
				t.Errorf("giving up gave %v", err)
			}
		}()
		synctest.Wait()
		if err := g.enter(t.Context(), 0); problem.KindOf(err) != problem.Overloaded {
			t.Errorf("a full queue gave %v", err)
		}
		giveUp()
		synctest.Wait()
		g.leave()
		synctest.Wait()
		if !slices.Equal(order, []int{1, 0, 2}) || g.running != 0 {
			t.Errorf("the order was %v, and %d still run", order, g.running)
		}
	})
}
