// Package projectctx tells an agent what world it works in. Call
// [ContextBuilder.Build] once per turn:
//
//	import projectctx "github.com/situate-dev/situate/context"
//
//	b, err := projectctx.NewBuilder(projectctx.Options{}) // one per process
//	if err != nil {
//		return err
//	}
//	defer b.Close()
//
//	turn, err := b.Build(ctx, projectctx.Request{Dir: dir, Paths: []string{"api/server.go"}})
//	if err != nil {
//		return err
//	}
//	system, told := turn.Text(), turn.Checkpoint()
//
// The text has the project's instructions, the AGENTS.md rules for Paths, its
// prompt includes, skills and secret names, and a capped file tree. The folder
// may be Agent Zero's (.a0proj), APC's (.apc) or a plain repository.
//
// # Later turns
//
// Providers cache by prefix, so leave the system prompt alone and append what
// has changed, which is usually nothing:
//
//	news, err := turn.Since(told)
//	told = turn.CheckpointAfter(told)
//
// The builder redoes only what a change reaches, so an unchanged turn takes
// microseconds in a folder of any size.
//
// # Secrets
//
// The model sees §§secret(NAME) and never a value:
//
//	args, err := turn.Secrets().Allow("GITHUB_TOKEN").RevealJSON(call.Arguments) // before a tool runs
//	result := turn.Secrets().MaskResult(output)                                  // before the model sees it
//
// # A stranger's folder
//
// Nothing in a folder can bring in text from outside it, from .git or from a
// credentials file, run a command, or forge a section. A bad file costs only
// that file, and is named in the text and in [Turn.Diagnostics]. The promises
// and their limits are in docs/promises.md.
package projectctx
