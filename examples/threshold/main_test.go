package main

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"luca/internal/lucatest"
	"luca/world"
	"luca/world/worldtest"
)

func TestWorld(t *testing.T) {
	worldtest.Suite{
		World:    World{},
		Examples: map[string]world.Settings{"large": {"doses": "1000000"}},
		Small:    []world.Settings{{"doses": "2"}},
	}.Run(t)
}

// The test's own binary is the program, when it is asked to be.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THRESHOLD") != "" {
		main()
	}
	m.Run()
}

func TestItRunsServesAuditsAndReports(t *testing.T) {
	dir := t.TempDir()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), self, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "BE_THRESHOLD=1", "LUCA_SECRET=", "LUCA_TOKEN=")
		return cmd
	}
	expect := func(text, pattern string) {
		t.Helper()
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no %s in:\n%s", pattern, text)
		}
	}
	expect(lucatest.Output(t, command("run", "--doses", "16")), `bisect.* 1\.000`)
	expect(lucatest.Output(t, command("verify")), `^40 episodes`)
	expect(lucatest.Output(t, command("report", "--section", "thresholds")), `(?s)Thresholds found.*bisect[^\n]* 1\.00`)
	// Titration reads its experiments as well as the reference would, and chooses them badly.
	expect(lucatest.Output(t, command("audit", "--agent", "titrate")), `titrate[^\n]*\+0\.[5-9]\d\d[^\n]*\+0\.000`)

	server := lucatest.ServeWith(t, command("serve"))
	id, url := server.Open(t, `{"doses": 2}`)
	_, result := lucatest.Request(t, "POST", url+"/tools/treat", `{"dose": 2}`)
	expect(result, `"responds":true`)
	lucatest.Request(t, "POST", url+"/tools/answer", `{"dose": 1}`)
	_, page := server.Ask(t, "GET", "/episodes/"+id, "")
	expect(page, `The threshold was [12]`)

	status, page := lucatest.Request(t, "POST", server.URL+"/play", "world=threshold&name=tester",
		"Authorization", "Bearer "+server.Token, "Content-Type", "application/x-www-form-urlencoded")
	if status != http.StatusOK || !strings.Contains(page, `value="treat"`) {
		t.Errorf("the play page gave %d:\n%s", status, page)
	}
}
