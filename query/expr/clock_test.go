package expr

import "testing"

func TestReadsClock(t *testing.T) {
	for text, want := range map[string]bool{"now()": true, "1 + NOW ( )": true, "now + 1": false, `"now"`: false, "'now()'": false, "abs(now)": false} {
		if ReadsClock(text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}
