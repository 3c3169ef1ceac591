package llm

import (
	"regexp"
	"strings"
	"sync"
)

// How servers and gateways word their errors, in lower case. Where a kind has a
// "sure" pattern, that holds even under a 5xx, with which a gateway may pass on
// its upstream's 400. The looser one could describe a server's own fault too.
var (
	outOfQuota  = anyOf(`insufficient_quota`, `credit_balance_exhausted`, `spend_limit`, `organization_usage_limit_exceeded`)
	outOfCredit = anyOf(`credit balance`, `spend limit`, `usage limit`)
	inFlight    = anyOf(`in.flight`) // OpenRouter sets credit aside for each request
	rateLimited = anyOf(`rate.?limit`, `throttl`, `too many requests`, `service tier capacity`)
	badKey      = anyOf(`api.key`)

	sureOverflow = anyOf(`prompt (is )?too long`, `context.?(length|window).?exceeded`, `maximum context length is`,
		`exceeds the (available context size|context window)`, `input token count.*exceeds`, `input is too long for`)
	overflow = anyOf(`request_too_large`, `input token count`, `context (length|limit|window)`, `(available|configured) context size`,
		`maximum model length`, `max_model_len`, `maximum (allowed )?(prompt|input) length`, `maximum number of tokens`, `prompt exceeds max`,
		`input.(is )?too.(long|large)`, `too many (input )?tokens`, `exceeded model token limit`, `token count of \d+ exceeds`,
		`input tokens exceed`, `reduce the length of the messages`, `range of input length`, `current length is \d+ while limit`,
		"`inputs` tokens \\+", `max_tokens must be at least 1`)

	sureRefusal = anyOf(`content.?policy.?violation`, `invalid_prompt`, `(bio|cyber)_policy`, `misalignment_policy_violation`,
		`prohibited_content`, `content filtering policy`, `responsibleaipolicyviolation`)
	refusal = anyOf(`content.filter`, `content management policy`, `(our|the) safety system`, `violating our usage polic`, `safety_check`,
		`(response|prompt|content) was blocked`, `requires moderation`, `data_?inspection_?failed`)

	unparsedCall = anyOf(`pars.{0,40}(tool|function).?call`, `(tool|function).?call.{0,40}pars`, `malformed_function_call`,
		`tool_use_failed`, `output_parse_failed`, `tool call validation failed`, `does not match the expected \S+ format`,
		`tokens remaining in message header`, `xml syntax error`, `expected element type`)
	// Under a 400, these would be about our request.
	unparsedOutput = anyOf(`failed to parse (input|json|xml)`, `^invalid character '`, `unexpected end of json input`)

	toolsOff    = anyOf(`--jinja`, `--enable-auto-tool-choice`, `does not support tools`)
	unsupported = anyOf(`(unsupported|unknown).(parameter|value)`)

	outputLimit = anyOf(`max_?(completion_|output_?|new_)?tokens`, `maximum tokens you requested`, `in the (completion|output)`, `output tokens`)
	tooHigh     = anyOf(`too large`, `maximum allowed`, `at most`, `less than or equal`, `(valid|supported) range`, `range of max_`, `cannot be greater than`, `exceeds`)
)

// A wording is compiled when it is first needed, which for most commands is never.
type wording func() *regexp.Regexp

func anyOf(patterns ...string) wording {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) })
}

// Quirks are ways in which a request must depart from the usual, which a rejection reveals.
type Quirks uint32

// The quirks.
const (
	MustStream     Quirks = 1 << iota // Chat Completions answers only as a stream
	NoSummary                         // the account or the model gives no summary of its reasoning
	ThinkingBudget                    // a Claude model has no adaptive thinking
	// BareSchemas leaves out empty properties. Claude's thinking is bound to the tools
	// that it was shown, which a stored conversation may have had in that spelling.
	BareSchemas
)

var quirkWordings = map[Quirks]wording{
	MustStream:     anyOf(`streaming_required`, `only supports? stream`),
	NoSummary:      anyOf(`reasoning.summar`, `unsupported parameter: 'reasoning`),
	ThinkingBudget: anyOf(`adaptive thinking is not`, `not support adaptive`, `tag 'adaptive'`, `does not support the effort parameter`),
	BareSchemas:    anyOf(`signature.*thinking|thinking.*signature`, `should be non-empty for object type`),
}
