package main

import (
	"context"
	"errors"
	"flag"

	projectctx "github.com/situate-dev/situate/context"
)

// scopeFlags declares the flags that choose a chat's rungs.
func scopeFlags(flags *flag.FlagSet) *projectctx.Request {
	req := new(projectctx.Request)
	flags.StringVar(&req.GlobalDir, "global", "", "the user's global `folder`")
	flags.StringVar(&req.Profile, "profile", "", "the chat's profile `id`")
	flags.StringVar(&req.Preset, "preset", "", "the chat's model preset `name`")
	return req
}

// turnFlags declares those and the flags that shape the text.
func turnFlags(flags *flag.FlagSet) *projectctx.Request {
	req := scopeFlags(flags)
	flags.Var((*stringList)(&req.Paths), "path", "a `path` that the agent is working on; may be repeated")
	flags.Var((*stringList)(&req.Omit), "omit", "a `section` to leave out; may be repeated")
	flags.IntVar(&req.MaxTokens, "max-tokens", 0, "a hard cap on the text, in cl100k_base tokens; 0 means none")
	return req
}

// withBuilder calls use with a builder for one command.
func withBuilder[T any](use func(*projectctx.ContextBuilder) (T, error)) (result T, err error) {
	b, err := projectctx.NewBuilder(projectctx.Options{NoWatches: true})
	if err != nil {
		return result, err
	}
	result, err = use(b)
	return result, errors.Join(err, b.Close())
}

// buildTurn builds the one turn of a command.
func buildTurn(ctx context.Context, req *projectctx.Request) (*projectctx.Turn, error) {
	return withBuilder(func(b *projectctx.ContextBuilder) (*projectctx.Turn, error) { return b.Build(ctx, *req) })
}
