// Package provider knows each provider of models: its API, its address and its quirks.
package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"luca/agent/llm"
	"luca/agent/llm/chat"
	"luca/agent/llm/messages"
	"luca/agent/llm/responses"
	"luca/agent/llm/sandbox"
)

type provider struct {
	name, url   string
	wire        llm.Wire
	concurrency int
	local       bool   // it needs no key
	otherKey    string // a variable to read if NAME_API_KEY is not set
	reportsCost bool
	truncates   bool
	check       func(llm.Settings) error // refuses what the provider would
}

var providers = []provider{
	{name: "anthropic", url: "https://api.anthropic.com", wire: messages.Wire{}, concurrency: 8, check: checkAnthropic},
	{name: "openai", url: "https://api.openai.com/v1", wire: responses.Wire{}, concurrency: 8},
	{name: "together", url: "https://api.together.ai/v1", wire: chat.Wire{}, concurrency: 8},
	{name: "google", url: "https://generativelanguage.googleapis.com/v1beta/openai", wire: chat.Wire{BareSchemas: true}, concurrency: 8, otherKey: "GEMINI_API_KEY"},
	{name: "openrouter", url: "https://openrouter.ai/api/v1", wire: chat.Wire{Adapt: openRouter}, concurrency: 8, reportsCost: true},
	{name: "vllm", url: "http://localhost:8000/v1", wire: chat.Wire{}, concurrency: 32, local: true},
	{name: "ollama", url: "http://localhost:11434/v1", wire: chat.Wire{}, concurrency: 2, local: true, truncates: true},
	{name: "llamacpp", url: "http://localhost:8080/v1", wire: chat.Wire{}, concurrency: 2, local: true},
}

func openRouter(r llm.Request, fields map[string]any) {
	delete(fields, "reasoning_effort")
	fields["session_id"] = r.Session
	if r.Effort != "" {
		fields["reasoning"] = map[string]any{"effort": r.Effort}
	}
	if r.Effort != "" || r.Temperature != nil {
		fields["provider"] = map[string]any{"require_parameters": true} // or they may be dropped in silence
	}
	if strings.HasPrefix(r.Model, "anthropic/") {
		fields["cache_control"] = map[string]any{"type": "ephemeral"}
	}
}

func checkAnthropic(s llm.Settings) error {
	if s["temperature"] != "" {
		return errors.New("its API takes no temperature")
	}
	if effort := s["reasoning_effort"]; effort == "none" || effort == "minimal" {
		return errors.New("its reasoning_effort is one of low, medium, high, xhigh, max")
	}
	return nil
}

// Names lists the providers.
func Names() (names []string) {
	for _, p := range providers {
		names = append(names, p.name)
	}
	return names
}

// A Model is an agent with what a study needs to know of it.
type Model struct {
	*llm.Agent
	Name        string // PROVIDER/MODEL
	Concurrency int    // the provider's default
	// Unready says what must be set before it can play, if anything.
	Unready error
}

// A Directory finds models. Those of one endpoint share it.
type Directory struct {
	Getenv    func(string) string
	endpoints map[string]*llm.Endpoint
	checked   func() (sandbox.Command, error)
}

// Find returns the model that PROVIDER/MODEL names. It sends nothing.
func (d *Directory) Find(name string, given llm.Settings) (Model, error) {
	prefix, model, _ := strings.Cut(strings.TrimSpace(name), "/")
	i := slices.Index(Names(), strings.ToLower(prefix))
	if i < 0 {
		return Model{}, fmt.Errorf("unknown provider %.40q: choose from %s", prefix, strings.Join(Names(), ", "))
	}
	p := providers[i]
	model = strings.TrimSpace(model)
	if model == "" {
		return Model{}, fmt.Errorf("name a model, as in %s/MODEL", p.name)
	}
	name = p.name + "/" + model
	settings, err := given.Canonical()
	if err == nil && p.check != nil {
		err = p.check(settings)
	}
	if err != nil {
		return Model{}, fmt.Errorf("%s: %w", name, err)
	}
	endpoint, unready := d.endpoint(p, settings["endpoint"])
	var command sandbox.Command
	if settings.UsesPython() && unready == nil {
		command, unready = d.sandbox()
	}
	if unready != nil {
		unready = fmt.Errorf("%s: %w", name, unready)
	}
	return Model{
		Agent: &llm.Agent{Model: model, Settings: settings, Wire: p.wire, Endpoint: endpoint, Sandbox: command, ReportsCost: p.reportsCost, Truncates: p.truncates},
		Name:  name, Concurrency: p.concurrency, Unready: unready,
	}, nil
}

// sandbox finds the python tool's sandbox, and tries it once for all the models.
func (d *Directory) sandbox() (sandbox.Command, error) {
	if d.checked == nil {
		d.checked = sync.OnceValues(func() (sandbox.Command, error) {
			command, err := sandbox.Find(d.Getenv)
			if err == nil {
				err = command.Check(context.Background())
			}
			if err != nil {
				return nil, fmt.Errorf("%w\n%s", err, sandbox.Advice)
			}
			return command, nil
		})
	}
	return d.checked()
}

// endpoint pairs a key with the URL of the same prefix, so that no study file can send a key elsewhere.
func (d *Directory) endpoint(p provider, prefix string) (*llm.Endpoint, error) {
	if own := strings.ToUpper(p.name); prefix == "" || prefix == own {
		prefix = own
	} else {
		p.url, p.otherKey = "", ""
	}
	get := func(variable string) string { return strings.TrimSpace(d.Getenv(variable)) }
	e := &llm.Endpoint{Name: prefix, Key: get(prefix + "_API_KEY")}
	if p.otherKey != "" {
		e.Key = cmp.Or(e.Key, get(p.otherKey))
	}
	address := cmp.Or(get(prefix+"_BASE_URL"), p.url)
	u, err := url.Parse(strings.TrimRight(address, "/"))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return e, fmt.Errorf("set %s_BASE_URL to an address such as http://localhost:8000/v1, with no password or query", prefix)
	case e.Key == "" && !p.local && address == p.url:
		return e, fmt.Errorf("set %s_API_KEY to your key", prefix)
	case strings.ContainsFunc(e.Key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return e, fmt.Errorf("%s_API_KEY holds a space or another character that no key has", prefix)
	}
	if e.Header, err = headers(get(prefix + "_CUSTOM_HEADERS")); err != nil {
		return e, fmt.Errorf("%s_CUSTOM_HEADERS %w", prefix, err)
	}
	if u.Path == "" && p.local || p.name == "anthropic" && !strings.HasSuffix(u.Path, "/v1") {
		u.Path += "/v1"
	}
	e.URL = u.String()
	if d.endpoints == nil {
		d.endpoints = map[string]*llm.Endpoint{}
	}
	id := e.Name + " " + e.URL
	d.endpoints[id] = cmp.Or(d.endpoints[id], e)
	return d.endpoints[id], nil
}

var headerLine = regexp.MustCompile(`^([\w.-]+)\s*:\s*([ -~]+)$`)

// headers reads a header from each line, as the providers' own SDKs do.
func headers(lines string) (http.Header, error) {
	header := http.Header{}
	for line := range strings.Lines(lines) {
		line = strings.TrimSpace(line)
		if parts := headerLine.FindStringSubmatch(line); parts != nil {
			header.Add(parts[1], parts[2])
		} else if line != "" {
			return nil, errors.New("must have one header on each line, written in ASCII as Name: value")
		}
	}
	return header, nil
}
