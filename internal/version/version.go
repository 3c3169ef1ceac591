// Package version names this build.
package version

// Version is the program's version. A release build sets it with -ldflags -X.
var Version = "0.1.0"
