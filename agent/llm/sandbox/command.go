package sandbox

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed driver.py
var driver string

//go:embed locate.py
var locate string

// Advice says how to get a sandbox.
const Advice = "The python tool needs a sandbox. On Linux, install bubblewrap (apt install bubblewrap), and have NumPy and SciPy in the python3 " +
	"on the PATH or in LUCA_PYTHON. Or set LUCA_SANDBOX to a command that runs a container with those, such as: " +
	"docker run --rm -i --network none --read-only --tmpfs /tmp:size=64m IMAGE"

// A Command starts the driver in a sandbox.
type Command []string

// Find returns the container command in LUCA_SANDBOX, or else one for bubblewrap.
func Find(getenv func(string) string) (Command, error) {
	python := []string{"-s", "-B", "-u", "-X", "utf8", "-c", driver}
	if named := strings.Fields(getenv("LUCA_SANDBOX")); len(named) > 0 {
		return slices.Concat(named, []string{"python3"}, python), nil
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("bubblewrap is not installed, and LUCA_SANDBOX is not set")
	}
	var found installation
	var stderr bytes.Buffer
	cmd := exec.Command(cmp.Or(getenv("LUCA_PYTHON"), "python3"), "-c", locate)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &found)
	}
	if err != nil {
		return nil, fmt.Errorf("no Python for the sandbox: %s", cmp.Or(lastLine(stderr.String()), err.Error()))
	}
	return slices.Concat([]string{bwrap}, found.arguments(), python), nil
}

// An installation is what locate.py finds.
type installation struct {
	Python              string
	Libraries, Packages []string
}

// arguments has bubblewrap show the interpreter, the folders of libraries and our two
// packages, and nothing else. Other packages are hidden, since LUCA's holds its binary.
func (in installation) arguments() []string {
	args := []string{
		"--unshare-all", "--as-pid-1", "--new-session", "--die-with-parent", "--cap-drop", "ALL", "--hostname", "sandbox",
		"--clearenv", "--setenv", "PYTHONPATH", "/packages", "--setenv", "PYTHONHASHSEED", "0", "--dev", "/dev",
		// There is room over the limit for the readings, and for pages that files do not fill.
		"--size", strconv.Itoa(2 * MaxDisk), "--tmpfs", "/tmp",
	}
	libraries := append([]string{"/usr/lib", "/usr/lib64", "/lib", "/lib64"}, in.Libraries...)
	for _, path := range append(libraries, "/etc/ld.so.cache", "/etc/alternatives", in.Python) {
		args = append(args, "--ro-bind-try", path, path)
	}
	self, _ := os.Executable()
	here, _ := os.Getwd()
	for _, library := range libraries {
		hidden, _ := filepath.Glob(library + "/python*/*-packages")
		if strings.HasPrefix(here, library+"/") {
			hidden = append(hidden, here)
		}
		for _, path := range hidden {
			args = append(args, "--tmpfs", path, "--remount-ro", path)
		}
		if strings.HasPrefix(self, library+"/") && !slices.ContainsFunc(hidden, func(path string) bool { return strings.HasPrefix(self, path+"/") }) {
			args = append(args, "--ro-bind", os.DevNull, self)
		}
	}
	for _, path := range in.Packages {
		args = append(args, "--ro-bind", path, "/packages/"+filepath.Base(path))
	}
	return append(args, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp", in.Python)
}

// passed matches the variables that a container's client may need. No key is among them.
var passed = regexp.MustCompile(`(?i)^(PATH|HOME|USER|USERPROFILE|SYSTEMROOT|XDG_\w+_(DIR|HOME)|DBUS_SESSION_BUS_ADDRESS|(DOCKER|CONTAINER)_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY))=`)

func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool { return !passed.MatchString(variable) })
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return fmt.Sprintf("%.300s", text[strings.LastIndex(text, "\n")+1:])
}
