// Package export writes stored episodes for other tools: as whole records, which
// it also reads back, as tidy tables, and as conversations to train on.
package export

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"luca/record"
)

// shared is what a database keeps once for many records. Each line has its own
// copy, so that any choice of lines is an export too.
type shared struct {
	Label      string `json:"label"`
	GivenLabel string `json:"given_label,omitempty"`
	Prompt     string `json:"prompt"`
	FileText   string `json:"file_content,omitempty"`
	FileBytes  []byte `json:"file_base64,omitempty"` // of a file that is not text
}

// Records writes whole records, one a line, and returns how many.
func Records(out io.Writer, records iter.Seq2[*record.Record, error]) (n int, err error) {
	for r, err := range records {
		if err != nil {
			return n, err
		}
		more := shared{Label: r.Label(), GivenLabel: r.GivenLabel, Prompt: r.Prompt, FileBytes: r.FileContent}
		if utf8.Valid(r.FileContent) {
			more.FileText, more.FileBytes = string(r.FileContent), nil
		}
		line := r.Export()
		line[len(line)-1] = ','
		if _, err := out.Write(slices.Concat(line, record.Encode(more)[1:], []byte("\n"))); err != nil {
			return n, err
		}
		n++
	}
	return n, nil
}

// Read yields the records of an export. One from before exports held prompts and files lacks them.
func Read(in io.Reader) iter.Seq2[*record.Record, error] {
	return func(yield func(*record.Record, error) bool) {
		text := transform.NewReader(in, unicode.BOMOverride(transform.Nop))
		decoder := json.NewDecoder(bufio.NewReaderSize(text, 1<<16))
		for n := 1; ; n++ {
			var line json.RawMessage
			err := decoder.Decode(&line)
			if errors.Is(err, io.EOF) && n > 1 {
				return
			}
			var r *record.Record
			switch {
			case errors.Is(err, io.EOF):
				err = errors.New("the file is empty")
			case errors.Is(err, io.ErrUnexpectedEOF):
				err = errors.New("the file ends in the middle of it, as after a copy that was cut short")
			case err != nil:
				err = fmt.Errorf("it is not JSON, as `luca export` writes by default: %w", err)
			default:
				r, err = decode(line)
			}
			if err != nil {
				yield(nil, fmt.Errorf("record %d: %w", n, err))
				return
			}
			if !yield(r, nil) {
				return
			}
		}
	}
}

var digest = regexp.MustCompile(`^[0-9a-f]{24}$`)

func decode(line json.RawMessage) (*record.Record, error) {
	if line[0] != '{' || !gjson.GetBytes(line, "settings").IsObject() || !gjson.GetBytes(line, "calls").IsArray() {
		return nil, errors.New("it is not a whole record, as `luca export` writes one on each line with no --table or --format")
	}
	if name, repeated := repeatedField(gjson.ParseBytes(line), recordDepth); repeated {
		return nil, fmt.Errorf("it gives the field %.40q twice", name)
	}
	var read struct {
		record.Record
		shared
	}
	if err := json.Unmarshal(line, &read); err != nil {
		return nil, err
	}
	r := &read.Record
	r.Meta.Started = r.Meta.Started.UTC()
	r.GivenLabel, r.Prompt, r.FileContent = read.GivenLabel, read.shared.Prompt, read.FileBytes
	if read.FileText != "" {
		r.FileContent = []byte(read.FileText)
	}
	switch {
	case !digest.MatchString(r.ID):
		return nil, fmt.Errorf("%.40q is not an id", r.ID)
	case r.World == "":
		return nil, errors.New("it names no world")
	case hasNull(line, "scores") || hasNull(line, "measures"): // which would be read as 0
		return nil, errors.New("one of its scores or measures is null")
	case !slices.Contains([]record.Status{record.Scored, record.Failed, record.Skipped, record.Unfinished}, r.Status):
		return nil, fmt.Errorf("%.40q is not a status", r.Status)
	case (r.Status == record.Scored) != (r.Scores != nil):
		return nil, errors.New("it must have scores if its status is scored, and only then")
	case r.Seed < 0 || r.Seed > record.MaxSeed || r.Repeat < 0:
		return nil, errors.New("its seed or repeat is out of range")
	case r.Prompt != "" && record.Digest([]byte(r.Prompt)) != r.PromptHash:
		return nil, errors.New("its prompt does not match its prompt_hash")
	case r.FileContent != nil && record.Digest(r.FileContent) != r.File:
		return nil, errors.New("its file's content does not match its digest")
	}
	return r, checkRepeated(line, r)
}

// recordDepth is how deep our own fields go: to those of a harness call, in a turn.
const recordDepth = 5

// freeForm are the fields whose keys are not ours, and whose content is compared whole.
var freeForm = []string{"agent_settings", "arguments", "read", "result", "truth"}

// repeatedField finds a field that is given twice, in any letter case. We would
// read the two as one, and so verify other values than a user's reader shows.
func repeatedField(value gjson.Result, depth int) (name string, repeated bool) {
	seen := map[string]bool{}
	value.ForEach(func(key, inner gjson.Result) bool {
		folded := strings.ToLower(strings.ToUpper(key.Str))
		name, repeated = key.Str, value.IsObject() && seen[folded]
		seen[folded] = true
		if !repeated && depth > 1 && inner.Type == gjson.JSON && !slices.Contains(freeForm, key.Str) {
			name, repeated = repeatedField(inner, depth-1)
		}
		return !repeated
	})
	return name, repeated
}

func hasNull(line json.RawMessage, object string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(gjson.GetBytes(line, object).Map())), func(value gjson.Result) bool { return value.Type == gjson.Null })
}

// checkRepeated compares the settings with their copies at the top level, which are what a data frame shows.
func checkRepeated(line json.RawMessage, r *record.Record) (err error) {
	settings := r.AllSettings()
	gjson.ParseBytes(line).ForEach(func(name, copied gjson.Result) bool {
		value, isSetting := settings[name.Str]
		same := copied.String() == value || copied.Type == gjson.Number && copied.Num == gjson.Parse(value).Num
		if isSetting && value != "" && !same && name.Str != "budget" {
			err = fmt.Errorf("its %s is %.40s, but %.40s by its settings", name.Str, copied.Raw, value)
		}
		return err == nil
	})
	return err
}
