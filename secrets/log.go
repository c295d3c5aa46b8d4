package secrets

import (
	"context"
	"encoding"
	"encoding/json"
	"fmt"
	"log/slog"
	"reflect"
)

// LogHandler returns a handler that masks the message, keys, group names and
// values of each record before next sees it. A value that holds a secret becomes
// a masked string; any other is passed on as it is.
func (v *Vault) LogHandler(next slog.Handler) slog.Handler { return &logHandler{v, next} }

type logHandler struct {
	vault *Vault
	next  slog.Handler
}

func (h *logHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.next.Enabled(ctx, level)
}

func (h *logHandler) Handle(ctx context.Context, record slog.Record) error {
	masked := slog.NewRecord(record.Time, record.Level, h.vault.Mask(record.Message), record.PC)
	for attr := range record.Attrs {
		masked.AddAttrs(h.maskAttr(attr))
	}
	return h.next.Handle(ctx, masked)
}

func (h *logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &logHandler{h.vault, h.next.WithAttrs(h.maskAttrs(attrs))}
}

func (h *logHandler) WithGroup(name string) slog.Handler {
	return &logHandler{h.vault, h.next.WithGroup(h.vault.Mask(name))}
}

func (h *logHandler) maskAttrs(attrs []slog.Attr) []slog.Attr {
	masked := make([]slog.Attr, len(attrs))
	for i, attr := range attrs {
		masked[i] = h.maskAttr(attr)
	}
	return masked
}

func (h *logHandler) maskAttr(attr slog.Attr) slog.Attr {
	key, value := h.vault.Mask(attr.Key), attr.Value.Resolve()
	if value.Kind() == slog.KindGroup {
		return slog.Attr{Key: key, Value: slog.GroupValue(h.maskAttrs(value.Group())...)}
	}
	for _, text := range renderings(value) {
		if masked := h.vault.Mask(text); masked != text {
			return slog.String(key, masked)
		}
	}
	return slog.Attr{Key: key, Value: value}
}

// renderings returns the texts that handlers make of a value, the most readable first.
func renderings(value slog.Value) (texts []string) {
	switch value.Kind() {
	case slog.KindAny:
	case slog.KindBool, slog.KindTime, slog.KindDuration:
		return nil
	default:
		return []string{value.String()}
	}
	// The standard handlers survive a method that panics, as on a nil pointer.
	defer func() { _ = recover() }()
	held := value.Any()
	if v := reflect.ValueOf(held); v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 {
		texts = append(texts, string(v.Bytes()))
	}
	texts = append(texts, fmt.Sprintf("%+v", held))
	if marshaler, ok := held.(encoding.TextMarshaler); ok {
		if text, err := marshaler.MarshalText(); err == nil {
			texts = append(texts, string(text))
		} else {
			texts = append(texts, err.Error())
		}
	}
	doc, err := json.Marshal(held)
	if err != nil {
		return append(texts, err.Error())
	}
	return append(texts, string(doc))
}
