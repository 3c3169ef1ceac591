package llm

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"luca/agent"
)

// MaxReply bounds the bytes of one response, streamed or not.
const MaxReply = 256 << 20

// An Endpoint is a provider's server, with the one key that it may be sent.
// All the models that it serves share it, and back off together.
type Endpoint struct {
	Name string // the prefix of its environment variables, such as OPENAI
	URL  string
	Key  string
	// Header is added to each request, and is kept as secret as the key.
	Header http.Header

	limiter  limiter
	answered atomic.Bool
}

var transport = func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConns, t.MaxIdleConnsPerHost = 0, 4096
	t.WriteBufferSize = 32 << 10 // most requests then take one write
	return t
}()

// post sends a request, and returns a *Failure for anything but success. It
// follows no redirect, which could carry the key elsewhere.
func (e *Endpoint) post(ctx context.Context, frame Frame, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL+frame.Path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.Key)
	}
	maps.Copy(request.Header, frame.Header)
	maps.Copy(request.Header, e.Header)
	response, err := transport.RoundTrip(request)
	if err != nil {
		f := Broken("%v", err)
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		if op, ok := errors.AsType[*net.OpError](err); untrusted || ok && (op.Op == "dial" || op.Op == "proxyconnect") {
			f.Kind = Unreachable
		}
		return nil, f
	}
	e.answered.Store(true)
	if response.StatusCode == http.StatusOK {
		return http.MaxBytesReader(nil, response.Body, MaxReply), nil
	}
	defer response.Body.Close()
	body, _ = io.ReadAll(io.LimitReader(response.Body, 1<<20)) // the status stands without it
	return nil, Classify(response.StatusCode, response.Header, string(body))
}

// redact takes the key and the headers' values out of text. A placeholder such
// as EMPTY, which local servers accept as a key, is an ordinary word and stays.
func (e *Endpoint) redact(text string) string {
	secrets := []string{e.Key}
	for _, values := range e.Header {
		secrets = append(secrets, strings.Fields(strings.Join(values, " "))...)
	}
	for _, secret := range secrets {
		if len(secret) >= 16 || len(secret) >= 8 && strings.ContainsAny(secret, "0123456789-_") {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	return text
}

// describe puts a failure in one short line that is safe to store.
func (e *Endpoint) describe(f *Failure) string {
	message := e.redact(f.Message)
	if len(e.Key) >= 4 {
		message = strings.ReplaceAll(message, e.Key, "[redacted]")
	}
	return fmt.Sprintf("%.600s", strings.Join(strings.Fields(strings.ToValidUTF8(message, "?")), " "))
}

// advice says what a user can do about a failure.
func (e *Endpoint) advice(f *Failure) string {
	where := e.Name + "_BASE_URL"
	if u, err := url.Parse(e.URL); err == nil {
		where += " (now " + u.Scheme + "://" + u.Host + ")"
	}
	switch f.Kind {
	case Unreachable:
		return "Start the server, or correct " + where + "."
	case BadKey:
		return "Set " + e.Name + "_API_KEY to a valid key."
	case NoCredit:
		return "Add credit, raise the account's limit or wait for its quota to renew."
	case NotFound:
		return "Check the model's name, and " + where + ". A server that speaks only Chat Completions is played as vllm/MODEL."
	case Stranger:
		if strings.Contains(f.Message, "luca serve") {
			return "What answered is luca serve, not a model's server. Give one of them another port, and check " + where + "."
		}
		return "What answered is not a model's API, or redirects to another address. Correct " + where + "."
	case Transient, Throttled:
		return fmt.Sprintf("The provider asks for a wait of %s. Wait that long.", f.Wait)
	}
	return "The provider rejected the request. Check the model's name and options, and that it can call tools. " +
		"If it rejects only episodes that were resumed, --restart plays those afresh."
}

func (e *Endpoint) halt(f *Failure) agent.Halt {
	return agent.Halt{Cause: e.describe(f), Advice: e.advice(f)}
}
