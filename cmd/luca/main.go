// Command luca is a benchmark and training environment for experimental reasoning.
package main

import (
	"os"

	"luca/internal/cli"
)

func main() { os.Exit(cli.Main()) }
