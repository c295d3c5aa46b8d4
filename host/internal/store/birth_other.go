//go:build !linux && !darwin && !windows

package store

// Birth cannot tell folders apart here, so none counts as made by the host.
func Birth(string) string { return "" }

func keepsBirths(string) bool { return false }
