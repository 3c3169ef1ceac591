// Command threshold is luca with a toy world of its own: find the least dose at
// which a culture responds. It is the model to follow for a new world.
package main

import (
	"os"

	"luca/cli"
	"luca/world"
)

func init() { world.Register(World{}) }

func main() { os.Exit(cli.Main()) }
