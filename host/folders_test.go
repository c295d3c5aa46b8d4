package host_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/situate-dev/situate/host"
	"github.com/situate-dev/situate/host/access"
	"github.com/situate-dev/situate/scope"
)

func (f fixture) verdict(chat string, op access.Op, path string) access.Verdict {
	return must(f.Access().Check(f.t.Context(), access.Request{Chat: chat, Op: op, Path: path})).Verdict
}

func TestAProfilesFolderComesLast(t *testing.T) {
	h, ctx := openHost(t, folder(t, agents)), t.Context()
	desk := folder(t, files{"on-desk.txt": ""})
	h.create("app")
	loose, inDefault, inApp := h.chatIn(""), h.chatIn("default"), h.chatIn("app")
	h.turn(loose)
	require.ErrorIs(t, h.SetProfileWorkDir(ctx, "nobody", desk), host.ErrInvalid)
	require.ErrorIs(t, h.SetProfileWorkDir(ctx, "writer", h.Home()), host.ErrInvalid)
	require.NoError(t, openHost(t, h.Home()).SetProfileWorkDir(ctx, "WRITER", desk))

	for _, chat := range []string{loose, inDefault} {
		assert.Contains(t, h.turn(chat).Text(), "on-desk.txt")
		won, _ := h.turn(chat).Scope().WorkingFolder()
		assert.Equal(t, scope.GlobalProfile, won.Rung)
		assert.Equal(t, access.Allow, h.verdict(chat, access.Write, filepath.Join(desk, "new")))
	}
	assert.Contains(t, must(h.ProjectTurn(ctx, "default", host.TurnOptions{})).Text(), "on-desk.txt")
	assert.NotContains(t, h.turn(inApp).Text(), "on-desk.txt")
	assert.Equal(t, access.Deny, h.verdict(inApp, access.Write, filepath.Join(desk, "new")))

	assert.Equal(t, "coder", must(h.SetChatProfile(ctx, loose, "Coder")).Profile)
	assert.NotContains(t, h.turn(loose).Text(), "on-desk.txt")
	require.NoError(t, h.SetProfileWorkDir(ctx, "writer", ""))
	assert.NotContains(t, h.turn(inDefault).Text(), "on-desk.txt")
}

// A checkout of the repository around a folder, or an agent, can make it a link.
func TestAFolderThatBecomesALinkLeadsNowhere(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	other := h.create("other")
	write(t, other.Dir, files{"AGENTS.md": "Rules of the other."})
	inner := h.register("inner", nil)
	scratch := filepath.Join(h.create("app").ScratchDir, "work")
	write(t, scratch, files{"draft": ""})

	for dir, chat := range map[string]string{
		inner.Dir: h.chatIn("inner"),
		scratch:   must(h.NewChat(ctx, host.ChatOptions{Project: "app", WorkDir: scratch})).ID,
	} {
		h.turn(chat)
		require.NoError(t, os.RemoveAll(dir))
		if os.Symlink(other.Dir, dir) != nil {
			t.Skip("needs links")
		}
		_, err := h.Turn(ctx, chat, host.TurnOptions{})
		require.ErrorIs(t, err, host.ErrMissingFolder)
		assert.Equal(t, access.Deny, h.verdict(chat, access.Read, "AGENTS.md"))
	}
	assert.True(t, must(h.Project(ctx, "inner")).Missing)
}

func TestDeleteLeavesALaterFolderOfTheSameName(t *testing.T) {
	h, ctx := newHost(t), t.Context()
	p := h.create("app")
	require.NoError(t, os.RemoveAll(p.Dir))
	time.Sleep(20 * time.Millisecond) // a file system's clock is coarse
	write(t, p.Dir, files{".a0proj/project.json": "{}", "work.txt": "made in Agent Zero"})
	assert.False(t, must(h.Project(ctx, "app")).Owned)
	must(h.DeleteProject(ctx, "app", host.DeleteOptions{}))
	assert.FileExists(t, filepath.Join(p.Dir, "work.txt"))
}

func TestAnAgentChoosesNoFolder(t *testing.T) {
	h, dir := openHost(t, folder(t, agents)), t.TempDir()
	ctx := host.WithActor(t.Context(), host.Actor{Kind: host.Agent})
	h.create("app")
	chat := h.chatIn("app")
	_, newChat := h.NewChat(ctx, host.ChatOptions{WorkDir: dir})
	_, ofChat := h.SetChatWorkDir(ctx, chat, dir)
	_, ofProject := h.SetProjectWorkDir(ctx, "app", dir)
	_, register := h.RegisterProject(ctx, dir, "")
	_, attach := h.AttachProject(ctx, "app", dir)
	for i, err := range []error{newChat, ofChat, ofProject, register, attach, h.SetProfileWorkDir(ctx, "writer", dir)} {
		require.ErrorIs(t, err, host.ErrNotAllowed, i)
	}
}
