package project

// Layout names a way of keeping a project's metadata. Its value is the name of
// the metadata folder.
type Layout string

// The layouts. A folder with neither is a plain project.
const (
	AgentZero Layout = ".a0proj"
	APC       Layout = ".apc"
)

// Names inside either metadata folder. A global folder has them at its top.
const (
	headerFile       = "project.json"
	settingsFile     = "situate.json"
	variablesFile    = "variables.env"
	availabilityFile = "agents.json"
	documentsDir     = "documents"
	instructionsDir  = "instructions"
	profilesDir      = "agents"
	skillsDir        = "skills"
	pluginsDir       = "plugins"
	promptsDir       = "prompts"
	skillFile        = "SKILL.md"
)

// Names inside .a0proj or a global folder only.
const (
	secretsFile     = "secrets.env"
	serversFile     = "mcp_servers.json"
	profileYAMLFile = "agent.yaml"
	profileJSONFile = "agent.json"
)

// Names inside .apc only.
const (
	apcServersFile      = "mcps.json"
	apcLocalServersFile = "mcps.local.json"
	organizationFile    = "organization.json"
	notesFile           = "memory.md"
	plansDir            = "plans"
	archiveDir          = ".archived" // inside profilesDir
)

// workspaceNotesFile lies at the top of a project.
const workspaceNotesFile = "MEMORY.md"

// Names inside a plugin's folder, and the two plugins that Situate interprets.
const (
	pluginConfigFile = "config.json"
	pluginOnFile     = ".toggle-1"
	pluginOffFile    = ".toggle-0"
	presetsFile      = "presets.yaml"
	modelPlugin      = "_model_config"
	includePlugin    = "_promptinclude"
)

// Keys of project.json. Agent Zero's title is APC's name.
const (
	keyTitle           = "title"
	keyName            = "name"
	keyDescription     = "description"
	keyInstructions    = "instructions"
	keyColor           = "color"
	keyGitURL          = "git_url"
	keyIncludeAgentsMD = "include_agents_md"
	keyFileStructure   = "file_structure"
	keyKind            = "kind"
	keyAPXID           = "apx_id"
)

// Keys of file_structure. Profiles and APC's servers use keyEnabled too.
const (
	keyEnabled    = "enabled"
	keyMaxDepth   = "max_depth"
	keyMaxFiles   = "max_files"
	keyMaxFolders = "max_folders"
	keyMaxLines   = "max_lines"
	keyGitignore  = "gitignore"
)

// Keys of situate.json, and the version of it that this release understands.
const (
	keyVersion        = "version"
	keyGoal           = "goal"
	keyDefaultProfile = "default_profile"
	settingsVersion   = 1
)

// Keys of the other files.
const (
	keyServers  = "mcpServers"
	keyDisabled = "disabled"
	keyContext  = "context"
	keyPreset   = "model_preset"
	keyAreas    = "areas"
	keyRoles    = "roles"
)

// The most areas and roles that a company may have.
const (
	maxAreas = 40
	maxRoles = 200
)
