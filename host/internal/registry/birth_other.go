//go:build !linux && !darwin && !windows

package registry

// birth cannot tell folders apart here, so none counts as made by the host.
func birth(string) string { return "" }
