package projectctx

import "github.com/situate-dev/situate/context/internal/prompt"

// FormatVersion changes whenever the same files would give other text.
const FormatVersion = prompt.FormatVersion

// The names of the sections, in the order of the text. An empty one is left
// out, and so is one named in [Request.Omit].
const (
	// The stable part.

	SectionGlobal           = "global"            // the global AGENTS.md
	SectionProject          = "project"           // path, title, description, goal and Git URL
	SectionInstructions     = "instructions"      // the header's instructions field
	SectionAgentsMD         = "agents-md"         // the root's AGENTS.md or its like
	SectionRules            = "rules"             // rules that are always on, or offered by description
	SectionInstructionFiles = "instruction-files" // .a0proj/instructions
	SectionNotes            = "notes"
	SectionDocuments        = "documents"
	SectionPlans            = "plans"        // APC's active plans
	SectionOrganization     = "organization" // a company's areas and roles
	SectionProfile          = "profile"      // the active profile's prompt and notes
	SectionProfiles         = "profiles"     // those it can delegate to
	SectionSkills           = "skills"
	SectionVariables        = "variables"
	SectionSecrets          = "secrets" // names and comments
	SectionIncludes         = "includes"

	// The volatile part.

	SectionPathRules = "path-rules" // the AGENTS.md chain and the rules that match Paths
	SectionTree      = "tree"
)

var sectionNames = []string{
	SectionGlobal, SectionProject, SectionInstructions, SectionAgentsMD, SectionRules, SectionInstructionFiles,
	SectionNotes, SectionDocuments, SectionPlans, SectionOrganization, SectionProfile, SectionProfiles,
	SectionSkills, SectionVariables, SectionSecrets, SectionIncludes, SectionPathRules, SectionTree,
}

// Section is a named part of the text.
type Section struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	// Text is the bare content in a [Request]. In [Turn.Sections] it has its tags.
	Text string `json:"text"`
	// Stable puts it in the part that does not change with Paths or source files.
	Stable bool `json:"stable"`
	// Reference, in a Request, makes it shrink before any rule does when
	// MaxTokens is tight.
	Reference bool `json:"-"`
}
