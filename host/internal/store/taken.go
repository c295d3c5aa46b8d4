package store

import "io/fs"

// Taken returns an error for a name that is in use. It matches fs.ErrExist, which
// is what packages project and template give for that.
func Taken(message string) error { return taken(message) }

type taken string

func (t taken) Error() string { return string(t) }

func (taken) Is(target error) bool { return target == fs.ErrExist }
