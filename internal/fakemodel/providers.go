package fakemodel

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The fields that each provider takes at the top of a request, where it refuses
// others. Anthropic's and OpenAI's are those of their SDKs.
var knownFields = map[string]string{
	"anthropic": "model max_tokens messages stream system tools tool_choice thinking output_config cache_control metadata " +
		"stop_sequences service_tier speed inference_geo container diagnostics",
	"openai": "model input instructions tools tool_choice stream stream_options store max_output_tokens reasoning temperature top_p " +
		"prompt_cache_key prompt_cache_options parallel_tool_calls include text truncation metadata service_tier safety_identifier",
	"google": "model messages tools tool_choice stream stream_options max_tokens max_completion_tokens reasoning_effort temperature top_p stop extra_body",
}

// Provider is the one whose key the request carries, if Env gave that key.
func (r *Request) Provider() string {
	_, name, _ := strings.Cut(r.HTTP.Header.Get("Authorization"), Key(""))
	return name
}

// checkFields applies a provider's rules for all of a request but its conversation.
func (r *Request) checkFields() error {
	var faults []error
	refuse := func(broken bool, format string, args ...any) {
		if broken {
			faults = append(faults, fmt.Errorf(format, args...))
		}
	}
	provider, body := r.Provider(), r.Body
	for name := range body.Map() {
		known := knownFields[provider]
		refuse(known != "" && !slices.Contains(strings.Fields(known), name), "unknown field %s", name)
	}
	for _, tool := range body.Get("tools").Array() {
		schema := tool.Get("[input_schema,parameters,function.parameters].0")
		properties := schema.Get("properties")
		refuse(schema.Get("type").Str != "object", "a tool's schema is not an object's")
		refuse(provider == "google" && properties.Exists() && len(properties.Map()) == 0, "properties should be non-empty for OBJECT type")
		refuse(provider != "google" && provider != "anthropic" && !properties.IsObject(), "object schema missing properties")
		refuse(r.API == Responses && !tool.Get("strict").IsBool(), "a tool does not say whether it is strict")
	}
	refuse(r.API != Chat && !body.Get("stream").Bool(), "a reply that may be this long must be streamed")
	refuse(r.API == Chat && body.Get("stream_options").Exists() && !body.Get("stream").Bool(), "stream_options needs stream")
	switch provider {
	case "anthropic":
		budget := body.Get("thinking.budget_tokens")
		refuse(r.HTTP.Header.Get("Anthropic-Version") == "", "anthropic-version is required")
		refuse(!body.Get("max_tokens").Exists(), "max_tokens is required")
		refuse(budget.Exists() && (budget.Int() < 1024 || budget.Int() >= body.Get("max_tokens").Int()), "budget_tokens is out of range")
		refuse(strings.Contains(body.Get("model").Str, "haiku-4-5") && (body.Get("thinking.type").Str == "adaptive" || body.Get("output_config.effort").Exists()),
			"this model has neither adaptive thinking nor an effort")
	case "openai":
		refuse(len(body.Get("prompt_cache_key").Str) > 64, "prompt_cache_key is too long")
	case "openrouter":
		refuse(body.Get("provider.require_parameters").Bool() && body.Get("max_completion_tokens").Exists(), "no endpoints found that can handle the requested parameters")
	case "ollama", "llamacpp", "together":
		refuse(!body.Get("max_tokens").Exists(), "only max_tokens bounds a reply")
	}
	return errors.Join(faults...)
}
