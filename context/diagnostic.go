package projectctx

import "github.com/situate-dev/situate/internal/diag"

// Diagnostic reports one thing that was cut, skipped, overridden or refused:
//
//	type Diagnostic struct {
//		Code     Code
//		Severity Severity
//		Path     string // relative; "global:", "builtin:" or "work:" names another folder
//		Line     int    // from 1; 0 means the whole file
//		Cause    string
//		Skipped  bool   // something meant for the agent was left out, and the text says so
//	}
//
// Its String method gives one line. It never holds a secret value.
type Diagnostic = diag.Diagnostic

// Code is a string, such as "bad-link", that names a kind of diagnostic.
// Codes are stable; causes are not.
type Code = diag.Code

// The codes.
const (
	CodeUnreadable  = diag.Unreadable  // the system refused a read
	CodeNotRegular  = diag.NotRegular  // a FIFO, device or folder where a file belongs
	CodeBinary      = diag.Binary      // not text
	CodeEncoding    = diag.Encoding    // invalid bytes were replaced
	CodeTooLarge    = diag.TooLarge    // a file over the size limit
	CodeBadLink     = diag.BadLink     // a link that loops or ends nowhere
	CodeOutside     = diag.Outside     // a path, link or import that leaves the folder
	CodeRefused     = diag.Refused     // a route into .git, a credentials file or an ignored file
	CodeMalformed   = diag.Malformed   // a file, entry or line that does not parse
	CodeLimit       = diag.Limit       // input past a stated limit
	CodeCut         = diag.Cut         // text left out to fit a budget
	CodeCycle       = diag.Cycle       // imports that form a loop
	CodeOverridden  = diag.Overridden  // a file or setting that another one replaces
	CodePending     = diag.Pending     // a privileged setting that awaits approval
	CodeUnavailable = diag.Unavailable // a profile, preset or other name that cannot be used
	CodeShortSecret = diag.ShortSecret // a value too short to mask
	CodeExposed     = diag.Exposed     // a credential where git or a reader can find it
)

// Severity is "info" or "warning": whether a diagnostic needs attention.
type Severity = diag.Severity

// The severities.
const (
	Info    = diag.Info    // Situate did what the folder or request asked for
	Warning = diag.Warning // something is probably not what the author meant
)
