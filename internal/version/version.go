// Package version names this build.
package version

// Version is the program's version. The Python package takes its own from here.
var Version = "0.2.0"
