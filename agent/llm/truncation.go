package llm

import (
	"fmt"
	"math/bits"

	"luca/agent"
	"luca/record"
)

// A truncationWatch notices a server that drops part of the conversation and
// answers as if it had not, which would be scored as the model's forgetfulness.
type truncationWatch struct {
	bytes    int   // of the prompt and the results so far, which no template leaves out
	previous int64 // the input tokens of the last turn, if this one's must exceed them
}

func (w *truncationWatch) saw(usage *record.Usage) {
	w.previous = 0
	if usage != nil {
		w.previous = usage.Input
	}
}

// truncated judges a count that has stopped rising, or is below what any
// tokenizer would give. Since servers also miscount, it must look like a
// window's size too, unless the server is one that is known to truncate.
func (w *truncationWatch) truncated(usage *record.Usage, known bool) bool {
	if usage == nil {
		return false
	}
	const smallestWindow, slack, mostBytesPerToken = 2048, 4, 8
	n := usage.Input
	nearPowerOfTwo := n+slack >= smallestWindow && bits.Len64(uint64(n+slack)) != bits.Len64(uint64(n-1))
	return (nearPowerOfTwo || known && n > smallestWindow/2) && (n <= w.previous || n < int64(w.bytes/mostBytesPerToken))
}

func truncationHalt(tokens int64) agent.Halt {
	return agent.Halt{
		Cause:  fmt.Sprintf("the server seems to be shortening the conversation: it read %d tokens of a longer one", tokens),
		Advice: "Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH). If it is only miscounting, pass --allow-truncation.",
	}
}
