package theta

import "math"

// normalFrom is the number of hashes from which DataSketches takes their count to be normally distributed.
const normalFrom = 121

// Bounds returns the numbers of distinct values from which the sample's count of
// hashes would be so many standard deviations away.
func (s Sample) Bounds(deviations int) (lower, upper float64) {
	n, p, z := len(s.hashes), s.fraction(), float64(deviations)
	switch {
	case p == 1:
		return float64(n), float64(n)
	case n >= normalFrom:
		lower, upper = scoreBound(float64(n)-0.5, p, -z)-0.5, scoreBound(float64(n)+0.5, p, z)+0.5
	default:
		tail := math.Erfc(z/math.Sqrt2) / 2
		lower, upper = trialsFor(n-1, p, 1-tail)-1, trialsFor(n, p, tail)
	}
	return min(s.Estimate(), max(float64(n), lower)), max(s.Estimate(), upper)
}

// scoreBound solves (trials·p - successes) / √(trials·p·(1-p)) = z for the trials.
func scoreBound(successes, p, z float64) float64 {
	spread := z * math.Sqrt((1-p)/p)
	return successes/p + spread*(spread+math.Sqrt(spread*spread+4*successes/p))/2
}

// trialsFor returns the fewest trials in which the chance of at most so many successes is down to chance.
func trialsFor(successes int, p, chance float64) float64 {
	low, high := float64(successes), math.Ceil(float64(2*successes+20)/p)
	for {
		middle := math.Floor((low + high) / 2)
		switch {
		case middle <= low || middle >= high:
			return high
		case chanceOfAtMost(successes, middle, p) > chance:
			low = middle
		default:
			high = middle
		}
	}
}

func chanceOfAtMost(successes int, trials, p float64) (chance float64) {
	logTerm, logOdds := trials*math.Log1p(-p), math.Log(p/(1-p))
	for i := range successes + 1 {
		chance += math.Exp(logTerm)
		logTerm += logOdds + math.Log((trials-float64(i))/float64(i+1))
	}
	return chance
}
