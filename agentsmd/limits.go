package agentsmd

// The limits, which docs/instructions.md and the diagnostics also state. Those
// on imports and bytes apply to each half of a result on its own, so that Paths
// cannot change the stable half. Rule files have a limit on bytes of their own.
const (
	maxBytesRead = 32 << 20 // no file is opened once this much was read

	maxPaths      = 1000
	maxPathLength = 4096
	maxFolders    = 10_000

	maxImportDepth  = 5
	maxImports      = 256
	maxFileMentions = 1000    // different @words in one file
	maxScanned      = 1 << 20 // bytes of one file that are searched for them
	maxMentions     = 10_000  // @words looked up in all

	maxRules        = 1000
	maxRuleDepth    = 8
	maxRulePatterns = 256     // of one rule, with braces expanded
	maxPatterns     = 10_000  // of all rules
	maxFrontMatter  = 1 << 20 // bytes, of all rules
	maxMatchSteps   = 100_000_000
)
