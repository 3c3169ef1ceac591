package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"luca/internal/lucatest"
)

// TestScripts runs the command as users do, from the scripts in testdata.
func TestScripts(t *testing.T) {
	folder := filepath.Dir(lucatest.Binary(t))
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", folder+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("ROOT", lucatest.Root())
			return nil
		},
	})
}
