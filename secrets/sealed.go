package secrets

// sealed holds data where fmt cannot print it. fmt calls no method on an
// unexported field, and under a wrong verb it follows one pointer, but never a
// pointer to a pointer. reflect.DeepEqual follows both.
type sealed[T any] struct{ ref **T }

func seal[T any](data *T) sealed[T] { return sealed[T]{&data} }

// open returns nil for the zero value.
func (s sealed[T]) open() *T {
	if s.ref == nil {
		return nil
	}
	return *s.ref
}
