package exec

import (
	"context"
	"testing"

	"github.com/hengedb/henge/query/problem"
)

func TestAFullPoolStopsItsLargestQuery(t *testing.T) {
	pool := NewMemoryPool(100)
	large, releaseLarge := pool.Open(t.Context())
	small, releaseSmall := pool.Open(t.Context())
	if Charge(large, 90) != nil || Charge(small, 20) != nil {
		t.Fatal("a charge that had room was refused")
	}
	if cause := context.Cause(large); problem.KindOf(cause) != problem.Overloaded || Charge(large, 1) == nil {
		t.Errorf("the large query has the cause %v", cause)
	}
	releaseLarge()
	if err := Charge(small, 80); err != nil {
		t.Errorf("the memory did not come back: %v", err)
	}
	if err := Charge(small, 1); problem.KindOf(err) != problem.ResourceLimit {
		t.Errorf("a query larger than the pool got %v", err)
	}
	if releaseSmall(); pool.used != 0 || len(pool.accounts) != 0 {
		t.Errorf("%d bytes and %d accounts are left", pool.used, len(pool.accounts))
	}
}
