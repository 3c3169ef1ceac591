// Package python holds the sources of the Python package, so that the luca
// program can run a Python agent where that package is not installed.
package python

import "embed"

// Runner names the script in Sources that checks and plays an agent.
const Runner = "run_agent.py"

// Sources holds Runner, with the package that it imports beside it.
//
//go:embed run_agent.py luca_world/*.py
var Sources embed.FS
