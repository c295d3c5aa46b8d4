package secrets

import "errors"

// MaskError returns an error with err's message masked, or nil for nil.
// errors.Is sees through it. errors.Unwrap and errors.As do not, since what they
// would return may hold the secret.
func (v *Vault) MaskError(err error) error {
	if err == nil {
		return nil
	}
	return &maskedError{v.Mask(err.Error()), seal(&err)}
}

type maskedError struct {
	message string
	cause   sealed[error]
}

func (e *maskedError) Error() string { return e.message }

func (e *maskedError) Is(target error) bool { return errors.Is(*e.cause.open(), target) }
