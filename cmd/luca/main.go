// Command luca is a benchmark and training environment for experimental reasoning.
package main

import (
	"os"

	"luca/cli"
	_ "luca/world/all"
)

func main() { os.Exit(cli.Main()) }
