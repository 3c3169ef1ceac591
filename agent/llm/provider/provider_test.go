package provider

import (
	"cmp"
	"strings"
	"testing"

	"luca/agent/llm"
)

// Nothing here sends a request.
func find(name string, settings llm.Settings, env map[string]string) (Model, error) {
	model, err := (&Directory{Getenv: func(name string) string { return env[name] }}).Find(name, settings)
	return model, cmp.Or(err, model.Unready)
}

func TestKeyAndAddressComeAsAPair(t *testing.T) {
	env := map[string]string{
		"OPENAI_API_KEY": " one\n", "GEMINI_API_KEY": "two", "OLLAMA_BASE_URL": "http://box.test:1/",
		"GPU2_BASE_URL": "http://gpu.test/v1/", "PAID_BASE_URL": "https://paid.test/api", "PAID_API_KEY": "three",
	}
	for _, test := range []struct{ name, endpoint, url, key string }{
		{"OpenAI/m", "", "https://api.openai.com/v1", "one"},
		{"google/m", "", "https://generativelanguage.googleapis.com/v1beta/openai", "two"},
		{"vllm/m", "", "http://localhost:8000/v1", ""},
		{"ollama/m", "", "http://box.test:1/v1", ""},
		{"openai/m", "gpu2", "http://gpu.test/v1", ""},
		{"google/m", "GPU2", "http://gpu.test/v1", ""},
		{"vllm/m", "PAID", "https://paid.test/api", "three"},
	} {
		settings := llm.Settings{}
		if test.endpoint != "" {
			settings["endpoint"] = test.endpoint
		}
		model, err := find(test.name, settings, env)
		if err != nil || model.Endpoint.URL != test.url || model.Endpoint.Key != test.key {
			t.Errorf("%v: got %+v, %v", test, model.Endpoint, err)
		}
	}
}

func TestBadSetupIsNamed(t *testing.T) {
	for _, test := range []struct {
		name     string
		settings llm.Settings
		env      map[string]string
		want     string
	}{
		{"mistral/m", nil, nil, "choose from anthropic, openai, together, google, openrouter, vllm, ollama, llamacpp"},
		{"openai/", nil, nil, "name a model"},
		{"together/m", nil, nil, "set TOGETHER_API_KEY"},
		{"together/m", nil, map[string]string{"TOGETHER_API_KEY": "hush hush"}, "holds a space"},
		{"vllm/m", nil, map[string]string{"VLLM_BASE_URL": "localhost:8000"}, "set VLLM_BASE_URL"},
		{"vllm/m", nil, map[string]string{"VLLM_BASE_URL": "http://me:hush@box.test"}, "no password"},
		{"vllm/m", llm.Settings{"endpoint": "GPU2"}, nil, "set GPU2_BASE_URL"},
		{"vllm/m", llm.Settings{"endpoint": "http://box.test"}, nil, "endpoint must be a name"},
		{"anthropic/m", llm.Settings{"temperature": "0"}, nil, "no temperature"},
		{"anthropic/m", llm.Settings{"reasoning_effort": "none"}, nil, "one of low"},
		{"vllm/m", llm.Settings{"price_input": "1"}, nil, "both"},
		{"vllm/m", llm.Settings{"extra": `{"tools":[]}`}, nil, "cannot set tools"},
		{"vllm/m", llm.Settings{"extra": `{"a":1} x`}, nil, "JSON object"},
	} {
		if _, err := find(test.name, test.settings, test.env); err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%v: got %v", test, err)
		}
	}
}

func TestIdentityHoldsWhatAffectsPlay(t *testing.T) {
	identity := func(settings llm.Settings) string {
		model, err := find("vllm/m", settings, nil)
		if err != nil {
			t.Fatal(err)
		}
		return llm.JSON(model.Identity())
	}
	plain := identity(nil)
	if got := identity(llm.Settings{"price_input": "1", "price_output": "1", "retries": "1", "allow_truncation": "false"}); got != plain {
		t.Errorf("prices and retries changed the identity from %s to %s", plain, got)
	}
	if got := identity(llm.Settings{"temperature": "0.50"}); got == plain || got != identity(llm.Settings{"temperature": ".5"}) {
		t.Errorf("a temperature gives the identity %s", got)
	}
}
