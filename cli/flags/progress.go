package flags

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// NewProgressBar draws on standard error, if that is a terminal. A total of -1 is unknown.
func NewProgressBar(total int64, description string) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(StderrIsTerminal()),
		progressbar.OptionSetDescription(description),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(24),
		progressbar.OptionClearOnFinish(),
	)
}

// StderrIsTerminal reports whether a person is likely to be watching.
func StderrIsTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }
