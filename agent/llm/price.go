package llm

import (
	"errors"
	"regexp"
	"slices"

	"luca/record"
)

// cacheWriteFactor is the most that a provider charges, against plain input, for the cache that we use.
const cacheWriteFactor = 1.25

// leastLongContext is the fewest tokens above which a request can have a higher price.
const leastLongContext = 32_000

// A surcharge multiplies the prices of a request whose input is over some length.
type surcharge struct {
	models              *regexp.Regexp
	from, input, output float64
}

// The first that matches a model's name holds. The last is the commonest, so that a cap is safe for a model that we do not know.
var surcharges = []surcharge{
	{regexp.MustCompile(`claude-haiku-5`), 100_000, 5, 5},
	{regexp.MustCompile(`claude-((opus|sonnet)-(4[-.][678]|5)|fable-5|mythos)`), 200_000, 1, 1},
	{regexp.MustCompile(`gpt-[56]`), 272_000, 2, 1.5},
	{regexp.MustCompile(``), 200_000, 2, 1.5},
}

// Price fills in a cost that the provider did not report, if the settings give
// prices. A total that holds any long request is priced as if all of it were long.
func (a *Agent) Price(u record.Usage) record.Usage {
	s := a.Settings
	if u.Cost != nil || s["price_input"] == "" {
		return u
	}
	input, output := s.number("price_input", 0), s.number("price_output", 0)
	read, write := s.number("price_cache_read", input), s.number("price_cache_write", cacheWriteFactor*input)
	if extra, long := a.surcharge(u); long {
		longInput := s.number("price_long_input", extra.input*input)
		if input > 0 {
			read, write = read*longInput/input, write*longInput/input
		}
		input, output = longInput, s.number("price_long_output", extra.output*output)
	}
	u.Cost = new((float64(max(0, u.Input-u.CacheRead-u.CacheWrite))*input +
		float64(u.CacheRead)*read + float64(u.CacheWrite)*write + float64(u.Output)*output) / 1e6)
	return u
}

func (a *Agent) surcharge(u record.Usage) (extra surcharge, applies bool) {
	if u.LongestInput == 0 {
		return extra, false
	}
	extra = surcharges[slices.IndexFunc(surcharges, func(s surcharge) bool { return s.models.MatchString(a.Model) })]
	extra.from = a.Settings.number("price_long_from", extra.from)
	return extra, float64(u.LongestInput) > extra.from
}

// priceRequest is Price for what one request used.
func (c *conversation) priceRequest(u record.Usage) record.Usage {
	if u.Input > leastLongContext {
		u.LongestInput = u.Input
	}
	if extra, long := c.surcharge(u); long && extra.input > 1 && u.Cost == nil && c.Settings["price_input"] != "" && c.Settings["price_long_input"] == "" {
		c.journal.Warn("long_context", "its longest requests are counted at the higher prices that such requests often have; --price-long-input and --price-long-output give the true ones")
	}
	return c.Price(u)
}

// Priced reports whether the cost of a reply can be known.
func (a *Agent) Priced() bool { return a.ReportsCost || a.Settings["price_input"] != "" }

// checkPrices refuses settings that give only part of a price.
func (s Settings) checkPrices() error {
	given := s["price_input"] + s["price_output"] + s["price_cache_read"] + s["price_cache_write"] + s["price_long_input"] + s["price_long_output"]
	if given != "" && (s["price_input"] == "" || s["price_output"] == "") {
		return errors.New("a price needs both price_input and price_output")
	}
	return nil
}
