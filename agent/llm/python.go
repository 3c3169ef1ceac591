package llm

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"luca/agent/llm/sandbox"
	"luca/episode"
	"luca/record"
	"luca/world"
)

// PythonTool is the harness's own tool, which the world never sees.
const PythonTool = "python"

// preloaded are the modules that take long to import, and that a model is likely to want.
var preloaded = []string{"scipy.linalg", "scipy.optimize", "scipy.special", "scipy.stats"}

// UsesPython reports whether the model has the python tool, and so needs a sandbox.
func (s Settings) UsesPython() bool { return s["tools"] == PythonTool }

func (s Settings) pythonSeconds() int { return int(s.number("python_seconds", 30)) }

// Tools adds the harness's tools to a world's.
func (s Settings) Tools(worlds []world.Tool) []world.Tool {
	if !s.UsesPython() {
		return worlds
	}
	return append(worlds[:len(worlds):len(worlds)], world.Tool{
		Name: PythonTool,
		Description: fmt.Sprintf("Run Python, with NumPy and SciPy, and see what it prints. Each call is a new process: variables are lost, but files in the working folder stay. "+
			`readings.json lists your accepted calls of the other tools so far, each as {"tool", "arguments", "result"}. `+
			"There is no network, and the other tools cannot be called from here. Limits: one process, %d s, %d GiB of memory, %d MiB of files, %d bytes of output. Free.",
			s.pythonSeconds(), sandbox.MaxMemory>>30, sandbox.MaxDisk>>20, sandbox.MaxShown),
		InputSchema: json.RawMessage(`{"type":"object","properties":{"code":{"type":"string","description":"The program."}},"required":["code"]}`),
	})
}

// callPython answers a call of the python tool. Code that ran before the episode
// was resumed is not run again, since it might not do the same.
func (c *conversation) callPython(ctx context.Context, call *Call) (record.Call, error) {
	arguments, _ := decodeObject(call.Arguments) // so that they are stored as valid Unicode
	made := record.Call{Tool: PythonTool, Arguments: episode.CleanArguments(record.Encode(arguments))}
	code := gjson.Get(call.Arguments, "code")
	if code.Type != gjson.String {
		made.Result, made.Refused = record.Encode(world.Refusal{Message: `python takes a JSON object with the program as a string in "code"`}), true
		return made, nil
	}
	var result sandbox.Result
	if len(c.storedRuns) > 0 {
		result, c.storedRuns = c.storedRuns[0], c.storedRuns[1:]
		c.python.Restore(result)
	} else {
		var err error
		result, err = c.python.Run(ctx, code.Str)
		if ctx.Err() != nil {
			return made, ctx.Err()
		} else if err != nil {
			return made, doubtful{cause: err.Error(), advice: sandbox.Advice}
		}
		if err := c.journal.Append(record.Encode(entry{Python: &result}), record.Usage{}); err != nil {
			return made, err
		}
	}
	result.Files = nil
	made.Result = record.Encode(result)
	return made, nil
}
