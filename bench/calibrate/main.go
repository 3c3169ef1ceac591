// Calibrate gives an agent's experiments to the bayes reader, and checks the
// reader's confidence against the truth. It prints a line of JSON for each tier.
//
//	go run ./bench/calibrate -agent fives -seeds 0-299 rules=standard mode=disease
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"

	"luca/agent"
	"luca/agent/bayes"
	"luca/agent/lab"
	"luca/episode"
	"luca/record"
	"luca/world"
	"luca/world/organism"
	"luca/world/organism/baseline"
	"luca/world/portable"
)

var agents = map[string]agent.Func{"bayes": bayes.Play, "causal-sweep": baseline.CausalSweep, "heuristic": baseline.Heuristic, "fives": fives}

// fives spends its budget on random verbs for five random targets at a time.
func fives(ctx context.Context, e agent.Episode) error {
	l := lab.Open(e)
	dice, genes := portable.NewStream(e.Dice()), l.Info.GeneNames
	for l.Budget() > 0 && !l.Stopped(ctx) {
		doses, deck := organism.Interventions{}, dice.Deck(len(genes)+len(l.Info.Signals))
		for range 5 {
			if i := deck.Deal(); i < len(genes) {
				doses[genes[i]] = organism.GeneVerbs()[dice.Below(3)]
			} else {
				doses[l.Info.Signals[i-len(genes)].Label] = organism.SignalVerbs()[dice.Below(2)]
			}
		}
		l.Measure(doses)
	}
	l.Diagnose(genes[0], organism.LockHigh)
	l.Predict(func([]lab.Dose) organism.Profile { return l.Rest })
	return l.End()
}

// beliefs are what the reader believed at each of an agent's answers.
type beliefs struct {
	forecasts map[string]bayes.Forecast
	suspect   bayes.Suspect
}

// read makes a record's calls again, and has the reader follow them.
func read(env *episode.Env, r *record.Record) (*beliefs, error) {
	referee, err := env.Condition.Open(context.Background(), env.Key(r.Seed))
	if err != nil {
		return nil, err
	}
	s := bayes.NewScientist(env.Condition.Brief(), referee.Call(organism.ToolInfo, nil).Result.(organism.Info))
	b := &beliefs{forecasts: map[string]bayes.Forecast{}}
	for _, call := range r.Calls {
		reply := referee.Call(call.Tool, call.Arguments)
		switch read := reply.Read.(type) {
		case organism.Diagnosis:
			b.suspect = s.Reader.Faults()[0]
		case organism.Prediction:
			b.forecasts[read.TaskID], err = s.Reader.Predict(bayes.Task(s.OpenTask(read.TaskID)))
		}
		if err := errors.Join(err, s.Observe(reply)); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// A tally counts the reader's claims, and those that were true.
type tally struct {
	Tier      string       `json:"tier"`
	Episodes  int          `json:"episodes"`
	Sure      int          `json:"sure"` // faults given 0.9 or more
	SureRight int          `json:"sure_right"`
	Intervals int          `json:"intervals"`
	Covered   int          `json:"covered"`
	Scores    world.Scores `json:"scores"` // the agent's own means
}

func (t *tally) add(w *beliefs, r *record.Record) error {
	var truth organism.Truth
	if err := json.Unmarshal(r.Truth, &truth); err != nil {
		return err
	}
	t.Episodes++
	for _, name := range []string{"prediction", "diagnosis", "rescue"} {
		if score, asked := r.Scores[name]; asked {
			t.Scores[name] += (score - t.Scores[name]) / float64(t.Episodes)
		}
	}
	if w.suspect.Probability >= record.Sufficient {
		t.Sure++
		if truth.Fault.Credit(w.suspect.Diagnosis) == 1 {
			t.SureRight++
		}
	}
	for _, task := range truth.Tasks {
		for label, value := range task.Phenotypes {
			t.Intervals++
			if value >= w.forecasts[task.TaskID].Low[label] && value <= w.forecasts[task.TaskID].High[label] {
				t.Covered++
			}
		}
	}
	return nil
}

func calibrate(play agent.Func, settings world.Settings, split string, seeds record.Seeds) error {
	env, err := episode.NewEnv(organism.World{}, settings, nil, split, episode.Secret{})
	if err != nil {
		return err
	}
	t := tally{Tier: settings["tier"], Scores: world.Scores{}}
	for seed := range seeds.All() {
		live, err := env.Start(context.Background(), "", env.Group("", nil), seed, 0)
		if err != nil {
			return err
		}
		r, err := live.Play(context.Background(), play)
		if r.Status == record.Skipped {
			continue
		}
		var believed *beliefs
		if err == nil {
			believed, err = read(env, r)
		}
		if err == nil {
			err = t.add(believed, r)
		}
		if err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
	}
	return json.NewEncoder(os.Stdout).Encode(t)
}

func main() {
	log.SetFlags(0)
	name := flag.String("agent", "bayes", "whose experiments to read: bayes, causal-sweep, heuristic or fives")
	seedList, split := flag.String("seeds", "0-299", "seeds to play"), flag.String("split", "test", "stream of seeds")
	flag.Parse()
	seeds, err := record.ParseSeeds(*seedList)
	if err != nil {
		log.Fatal(err)
	}
	if agents[*name] == nil {
		log.Fatalf("unknown agent %q: choose from bayes, causal-sweep, heuristic, fives", *name)
	}
	settings := world.Settings{"tier": "easy,medium,hard"}
	for _, setting := range flag.Args() {
		key, value, _ := strings.Cut(setting, "=")
		settings[key] = value
	}
	for tier := range strings.SplitSeq(settings["tier"], ",") {
		settings["tier"] = tier
		if err := calibrate(agents[*name], settings, *split, seeds); err != nil {
			log.Fatal(err)
		}
	}
}
