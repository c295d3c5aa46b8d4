package chat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/situate-dev/situate/secrets"
)

// ErrRefused marks arguments that could not be revealed. Give such an error to
// the model, which can mend them, and let the run go on.
var ErrRefused = errors.New("the tool was not run")

// Call runs a tool on a copy of args in which the names allowed for it are
// revealed. The caller masks out and err with the vault, which is read after
// the tool has run, since a tool may add or rotate a secret.
func Call[T any](ctx context.Context, c *Chat, tool string, args []byte, run func(args []byte) (T, error)) (out T, vault *secrets.Vault, err error) {
	before, err := c.Secrets(ctx)
	if err != nil {
		return out, nil, err
	}
	if len(args) > 0 { // a tool without parameters may get no document at all
		if args, err = before.Allow(c.allow[tool]...).RevealJSON(args); err != nil {
			return out, before, fmt.Errorf("%w: %w", ErrRefused, err)
		}
	}
	unmasked, runErr := recovering(run, args)
	after, err := c.Secrets(ctx)
	if err != nil {
		return out, before, err // what cannot be masked is withheld
	}
	return unmasked, after.Remembering(before), runErr
}

// recovering makes a panic an error, or the framework would report it unmasked.
func recovering[T any](run func([]byte) (T, error), args []byte) (out T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the tool panicked: %v", cause)
		}
	}()
	return run(args)
}

// Secrets returns the vault as the project has it now.
func (c *Chat) Secrets(ctx context.Context) (*secrets.Vault, error) {
	c.mu.Lock()
	request := c.request
	c.mu.Unlock()
	turn, err := c.builder.Build(ctx, request)
	if err != nil {
		return nil, err
	}
	return withNestedJSON(turn.Secrets()), nil
}

// Masked masks a result through its JSON, so that no field is forgotten. It
// returns value itself if there is nothing to mask, and else a copy.
func Masked[T any](vault *secrets.Vault, value T) (T, error) {
	var none T
	doc, err := json.Marshal(value)
	if err != nil {
		return none, vault.MaskError(err)
	}
	masked, err := vault.MaskResultJSON(doc)
	if err != nil {
		return none, err
	}
	if bytes.Equal(masked, doc) {
		return value, nil
	}
	fresh := reflect.New(reflect.TypeOf(value)) // T may be an interface
	if err := json.Unmarshal(masked, fresh.Interface()); err != nil {
		return none, errors.New("the result is withheld: it holds a secret in a field that cannot be masked")
	}
	return fresh.Elem().Interface().(T), nil
}
