package secrets

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// MaskError returns err itself if neither it nor an error that it wraps has a
// secret in its message or its exported fields, so a framework's control errors
// keep their types. Otherwise it returns an error with the message masked.
// errors.Is sees through that one. errors.Unwrap and errors.As do not, since what
// they would return holds the secret.
func (v *Vault) MaskError(err error) error {
	if !v.inError(err) {
		return err
	}
	return &maskedError{v.Mask(err.Error()), seal(&err)}
}

// inError reports whether a secret is within easy reach of whoever holds err.
func (v *Vault) inError(err error) bool {
	if err == nil {
		return false
	}
	w := valueWalk{vault: v, mask: v.Mask}
	if w.masked(reflect.ValueOf(err), 0).IsValid() || w.err != nil {
		return true
	}
	if printed := fmt.Sprintf("%s\n%+v\n%#[2]v", err.Error(), err); v.Mask(printed) != printed {
		return true
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return slices.ContainsFunc(joined.Unwrap(), v.inError)
	}
	return v.inError(errors.Unwrap(err))
}

type maskedError struct {
	message string
	cause   sealed[error]
}

func (e *maskedError) Error() string { return e.message }

func (e *maskedError) Is(target error) bool { return errors.Is(*e.cause.open(), target) }
