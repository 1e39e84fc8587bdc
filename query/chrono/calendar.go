package chrono

import "time"

// Lengths in milliseconds. A wall time, below, is a zone's clock reading held
// as the instant at which a clock in UTC reads the same.
const (
	second = 1000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day

	meanYear  = 146097 * day / 400
	meanMonth = meanYear / 12
)

func floorMod(n, divisor int64) int64 {
	rest := n % divisor
	if rest < 0 {
		rest += divisor
	}
	return rest
}

func isLeap(year int64) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

func daysInMonth(year, month int64) int64 {
	switch {
	case month != 2:
		return 30 + (month+month>>3)&1
	case isLeap(year):
		return 29
	}
	return 28
}

// epochDay counts the days from 1970 to a date. It is time.Date without the
// zone and the normalisation, which would double the cost of parsing a row's time.
func epochDay(year, month, dayOfMonth int64) int64 {
	// Years start in March, so that the leap day is the last, and are moved by
	// whole 400-year cycles, so that division is unsigned.
	const cycles, daysPerCycle, daysTo1970 = 1 << 24, 146097, 719468
	y, m := uint64(year+400*cycles), uint64(month)
	if m < 3 {
		y, m = y-1, m+12
	}
	days := 365*y + y/4 - y/100 + y/400 + (153*(m-3)+2)/5
	return int64(days) + dayOfMonth - 1 - daysTo1970 - cycles*daysPerCycle
}

func validYear(year int64) bool { return year >= -maxYear && year <= maxYear }

// calendarDate returns the wall time at which a date starts, if there is such a date.
func calendarDate(year, month, dayOfMonth int64) (int64, bool) {
	if !validYear(year) || month < 1 || month > 12 || dayOfMonth < 1 || dayOfMonth > daysInMonth(year, month) {
		return 0, false
	}
	return epochDay(year, month, dayOfMonth) * day, true
}

// ordinalDate is calendarDate for a day of the year.
func ordinalDate(year, dayOfYear int64) (int64, bool) {
	if !validYear(year) || dayOfYear < 1 || dayOfYear > 366 || dayOfYear == 366 && !isLeap(year) {
		return 0, false
	}
	return epochDay(year, 1, dayOfYear) * day, true
}

// weekDate is calendarDate for an ISO week and a day of it, Monday being 1.
func weekDate(year, weekOfYear, dayOfWeek int64) (int64, bool) {
	if !validYear(year) || weekOfYear < 1 || dayOfWeek < 1 || dayOfWeek > 7 {
		return 0, false
	}
	// The first week is the one with 4 January in it.
	monday := mondayOf(epochDay(year, 1, 4)*day) + (weekOfYear-1)*week
	return monday + (dayOfWeek-1)*day, monday < mondayOf(epochDay(year+1, 1, 4)*day)
}

// firstMonday is the start of the ISO week in which 1970 began.
const firstMonday = -3 * day

func mondayOf(wall int64) int64 { return wall - floorMod(wall-firstMonday, week) }

// addMonths moves a wall time by whole months, to the month's last day if it is too short.
func addMonths(wall, months int64) int64 {
	y, m, d := time.UnixMilli(wall).UTC().Date()
	months += int64(y)*12 + int64(m-1)
	month := floorMod(months, 12) + 1
	year := (months - month + 1) / 12
	return epochDay(year, month, min(int64(d), daysInMonth(year, month)))*day + floorMod(wall, day)
}

// MonthsBetween counts the whole months from start to end on a zone's calendar,
// negative if end is earlier. From 31 January to 28 February is one.
func MonthsBetween(start, end int64, zone *time.Location) int64 {
	start, end = clampToEternity(start), clampToEternity(end)
	start, end = start+offsetAt(start, zone), end+offsetAt(end, zone)
	sign := int64(1)
	if end < start {
		start, end, sign = end, start, -1
	}
	from, to := In(start, nil), In(end, nil)
	months := int64(to.Year()-from.Year())*12 + int64(to.Month()-from.Month())
	if addMonths(start, months) > end {
		months--
	}
	return sign * months
}
