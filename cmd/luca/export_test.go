package main

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"golang.org/x/text/encoding/unicode"

	"luca/episode"
	"luca/internal/lucatest"
	"luca/record"
	"luca/reward"
)

// inProgress is a folder with the first release's sample.
func inProgress(t *testing.T) sampler {
	s := newSampler(t, lucatest.Binary(t), nil)
	s.write("luca.db", s.read("testdata/format-1-in-progress.db"))
	return s
}

// fails returns all that a command printed.
func (s sampler) fails(line string) string {
	s.Helper()
	cmd := s.command(line, sampleSecret)
	out, err := cmd.Output()
	if err == nil {
		s.Errorf("luca %s passed: %s", line, out)
	}
	return string(out) + cmd.Stderr.(*strings.Builder).String()
}

func TestAnExportIsAsGoodAsADatabase(t *testing.T) {
	s := inProgress(t)
	s.run("label classical mine")
	whole := s.run("export")
	s.write("whole.jsonl", whole)
	s.run("merge whole.jsonl --db copy.db")
	if s.run("export --db copy.db") != whole || s.run("report --db whole.jsonl --section leaderboard") != s.run("report --section leaderboard") {
		t.Error("the export holds less than the database")
	}
	if out := s.run("verify whole.jsonl --study study.yaml --seeds 0 --skip-audits"); !strings.Contains(out, "All 3 episodes") {
		t.Error(out)
	}
	s.run("verify whole.jsonl --file organism.json")

	line := s.run("export --world circuit")
	var generic any
	s.check(json.Unmarshal([]byte(line), &generic))
	respelt, err := json.MarshalIndent(generic, "", " ")
	s.check(err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(line)
	s.check(err)
	for _, saved := range []string{string(respelt), wide, "\uFEFF" + strings.ReplaceAll(line+line, "\n", "\r\n\r\n")} {
		s.write("saved.jsonl", saved)
		s.run("verify saved.jsonl")
		if out := s.run("merge saved.jsonl"); !strings.HasPrefix(out, "0 added, 0 replaced an error, 1 already") {
			t.Error(out)
		}
	}

	edited := func(line, path string, value any) string {
		line, err := sjson.Set(line, path, value)
		s.check(err)
		return line
	}
	onFile := s.run("export --file organism.json")
	for _, c := range []struct{ text, words string }{
		{edited(line, "scores.earned", 1), "differs in its scores"},
		{edited(edited(line, "scores.earned", 1), "Scores", gjson.Get(line, "scores").Value()), `"Scores" twice`},
		{edited(line, "audit.Gaps", gjson.Get(line, "audit.gaps").Value()), `"Gaps" twice`},
		{edited(edited(line, "agent_settings.system_prompt", "Be brief."), "system_prompt", "Cheat."), "its system_prompt"},
		{edited(line, "audit.gaps.reward.reader", 0.123), "audit"},
		{edited(line, "audit.steps.0.gain_bits", 9), "audit"},
		{edited(line, "prompt", "Another."), "prompt_hash"},
		{edited(line, "scores.composite", nil), "is null"},
		{edited(line, "agent", "another"), "its id"},
		{edited(line, "status", "fine"), "not a status"},
		{edited(onFile, "mode", "disease"), "by its settings"},
		{edited(onFile, "file_content", "{}"), "digest"},
		{edited(onFile, "file_content", ""), "lacks its file"},
		{line + edited(line, "scores.reward", 1), "conflicts"},
		{line + line[:len(line)/2], "record 2: the file ends in the middle"},
		{s.run("export --table episodes"), "not a whole record"},
		{s.run("export --format csv"), "not JSON"},
		{"", "empty"},
	} {
		s.write("edited.jsonl", c.text)
		if out := s.fails("verify edited.jsonl"); !strings.Contains(out, c.words) {
			t.Errorf("want %q in: %s", c.words, out)
		}
	}
}

func TestTidyTablesAgreeWithTheRecords(t *testing.T) {
	s := inProgress(t)
	s.run("run --world pathway --genes 4 --agent random --seeds 0")
	tables := map[string]gjson.Result{}
	for _, name := range []string{"episodes", "experiments", "turns"} {
		tables[name] = asList(s.run("export --table " + name))
		cells, rows := readCSV(t, s.run("export --format csv --table "+name)), tables[name].Array()
		for i, row := range rows {
			if len(cells) != len(rows) || len(row.Map()) != len(cells[i]) || row.Get("id").Str != cells[i]["id"] {
				t.Fatalf("%s: row %d is %v in CSV and %s in JSON", name, i, cells[i], row.Raw)
			}
		}
	}
	sum := func(values gjson.Result) (total float64) {
		for _, value := range values.Array() {
			total += value.Num
		}
		return total
	}
	for _, r := range asList(s.run("export")).Array() {
		of := func(table, column string) gjson.Result {
			return tables[table].Get(`#(id=="` + r.Get("id").Str + `")#.` + column)
		}
		left := r.Get("calls.#.result.budget_remaining").Array()
		spent := r.Get("budget").Num - left[len(left)-1].Num
		checks := map[string][2]float64{
			"experiments": {float64(len(of("experiments", "experiment").Array())), spent},
			"bits":        {sum(of("experiments", "gain_bits")), sum(r.Get("audit.steps.#.gain_bits"))},
			"tokens":      {sum(of("turns", "input_tokens")), r.Get("meta.usage.input_tokens").Num},
			"earned":      {sum(of("episodes", "earned")), r.Get("scores.earned").Num},
		}
		if r.Get("turns").Exists() {
			checks["turns' bits"], checks["turns' experiments"] = [2]float64{sum(of("turns", "gain_bits")), checks["bits"][1]}, [2]float64{sum(of("turns", "experiments")), spent}
		}
		for name, pair := range checks {
			if pair[0] != pair[1] {
				t.Errorf("%s in %s: the table has %v %s, and the record %v", r.Get("agent"), r.Get("world"), pair[0], name, pair[1])
			}
		}
	}
	if row := tables["experiments"].Get(`#(agent=="causal-sweep")`); row.Get("diagnosis_verdict").Str == "" || row.Get("belief").Type != gjson.Number {
		t.Errorf("not joined to the audit: %s", row.Raw)
	}
}

// replayConversation plays an exported conversation's calls on its record's instance.
func replayConversation(t *testing.T, env *episode.Env, r *record.Record, chat gjson.Result) (calls int) {
	live, err := env.Start(t.Context(), r.ID, r.Group, r.Seed, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, call := range chat.Get("messages.#.tool_calls|@flatten").Array() {
		name, arguments := call.Get("function.name").Str, call.Get("function.arguments")
		var schema jsonschema.Schema
		if err := json.Unmarshal([]byte(chat.Get(`tools.#(function.name=="`+name+`").function.parameters`).Raw), &schema); err != nil {
			t.Fatalf("%s is not offered: %v", name, err)
		}
		resolved, err := schema.Resolve(nil)
		if err == nil {
			err = resolved.Validate(arguments.Value())
		}
		result := chat.Get(`messages.#(tool_call_id=="` + call.Get("id").Str + `")#.content`).Array()
		if reply := live.Call(name, []byte(arguments.Raw)); err != nil || len(result) != 1 || string(reply.JSON) != result[0].Str {
			t.Errorf("%s: %s(%s) gave %s, not %s: %v", r.Agent, name, arguments.Raw, reply.JSON, result, err)
		}
		calls++
	}
	for name, score := range live.End(nil).Scores {
		if exported := chat.Get("scores." + name); exported.Num != score || !strings.Contains(exported.Raw, ".") {
			t.Errorf("%s: %s is %s, not %v as a decimal", r.Agent, name, exported.Raw, score)
		}
	}
	return calls
}

func TestExportedConversationsPassTheirSchemasAndReplay(t *testing.T) {
	s := inProgress(t)
	s.run("rm --agent heuristic --yes") // which is private
	s.run("rm --file organism.json --yes")
	for _, condition := range []string{"--tier easy --mode disease --budget 4", "--world circuit", "--world pathway --genes 4"} {
		s.run("run --agent bayes --agent random --split train --seeds 0 " + condition)
	}
	records := asList(s.run("export --status scored"))
	chats := asList(s.run("export --format chat")).Array()
	if len(chats) != len(records.Array()) {
		t.Errorf("%d conversations of %d scored episodes", len(chats), len(records.Array()))
	}
	recordOf := func(chat gjson.Result) (r *record.Record) {
		s.check(json.Unmarshal([]byte(records.Get(`#(id=="`+chat.Get("id").Str+`")`).Raw), &r))
		return r
	}
	for _, chat := range chats {
		r := recordOf(chat)
		env, err := episode.EnvOf(r, episode.Secret{})
		s.check(err)
		carriedOut := slices.DeleteFunc(slices.Clone(r.Calls), func(c record.Call) bool { return c.Refused })
		if n := replayConversation(t, env, r, chat); n != len(carriedOut) || chat.Get("messages.0.content").Str != env.Condition.Brief().Prompt {
			t.Errorf("%s: %d calls of %d, or another prompt", r.Agent, n, len(carriedOut))
		}
		if chat.Get("split").Str != r.Split {
			t.Errorf("%s does not say that it is of the %s split", r.ID, r.Split)
		}
		if r.Turns != nil && chat.Get("messages.2.content").Str != r.Turns[0].Text {
			t.Errorf("%s has lost its text", r.Agent)
		}
	}

	for _, chat := range asList(s.run("export --format chat --agent bayes --explain --string-arguments")).Array() {
		for _, reply := range chat.Get(`messages.#(role=="assistant")#`).Array() {
			if call := reply.Get("tool_calls.0.function"); strings.HasPrefix(call.Get("name").Str, "run_") && reply.Get("content").Str == "" || call.Get("arguments").Type != gjson.String {
				t.Errorf("%s: no reason, or no string: %s", chat.Get("world"), reply.Raw)
			}
		}
	}
	const named = "diagnosis,call_cost=0.01"
	for _, chat := range asList(s.run("export --format chat --mode disease --reward " + named)).Array() {
		r := recordOf(chat)
		env, err := episode.EnvOf(r, episode.Secret{})
		s.check(err)
		paid, err := reward.Parse(named)
		s.check(err)
		env, err = env.WithReward(t.Context(), paid)
		s.check(err)
		calls := replayConversation(t, env, r, chat)
		if calls >= len(r.Calls) || chat.Get("messages.0.content").Str != env.Brief().Prompt || len(chat.Get("tools").Array()) != len(env.Brief().Tools) {
			t.Errorf("%s: %d calls of %d, or not the reward's prompt and tools", r.Agent, calls, len(r.Calls))
		}
		if want := chat.Get("scores.diagnosis").Num - 0.01*float64(calls); math.Abs(chat.Get("reward").Num-want) > 1e-9 {
			t.Errorf("%s is paid %s, not %v", r.Agent, chat.Get("reward"), want)
		}
	}
	for _, chat := range asList(s.run("export --format chat --min-score 0.5")).Array() {
		if chat.Get("scores.earned").Num < 0.5 {
			t.Error(chat.Get("scores").Raw)
		}
	}
}
