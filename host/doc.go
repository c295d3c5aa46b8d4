// Package host is for programs that manage many projects and chats.
//
//	h, err := host.Open(ctx, home, host.Options{})
//	defer h.Close()
//
//	_, err = h.CreateProject(ctx, "shop", project.AgentZero)
//	err = h.SetSecret(ctx, "shop", "GITHUB_TOKEN", token)
//	chat, err := h.NewChat(ctx, host.ChatOptions{Project: "shop"})
//
//	turn, err := h.Turn(ctx, chat.ID, host.TurnOptions{Paths: []string{"api/server.go"}})
//	system := turn.Text()
//
// A repository must not be able to grant itself anything, so the host keeps on its
// own side, in one SQLite database, what decides an agent's powers: approvals,
// grants, working folders and the secrets of projects with no place for them. A
// project's folder stays the source of truth for everything in it.
//
// The other jobs have packages of their own, reached through [Host.Access],
// [Host.Memory], [Host.Knowledge], [Host.Team], [Host.Heartbeats] and
// [Host.Activity].
//
// # The home
//
// The home folder has the shape of Agent Zero's usr/. It is the global rung of
// every turn, projects/<id> holds the projects that the host makes, and situate/
// is the host's private state. Any number of processes may open one home at once,
// and each sees the others' changes in its very next turn.
//
// # Naming a project
//
// A parameter called ref takes a [Project]'s ID in any letter case, its UID, its
// Alias, or the name of its folder under projects/. State hangs on the UID, which
// is never reused: a new project inherits nothing from a deleted one with its ID.
//
// # Who is acting
//
// Every change is recorded, as made by the user unless [WithActor] says otherwise.
// What is written with [Host.EditProject] is approved by that write, so calls made
// for a model must carry an [Agent] actor, whose writes approve nothing.
package host
