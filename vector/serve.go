package vector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"

	"github.com/edsrzf/mmap-go"

	"luca/episode"
	"luca/world"
)

type request struct {
	World    string         `json:"world"`
	Rows     int            `json:"num_envs"`
	Split    string         `json:"split"`
	Settings world.Settings `json:"settings"`
}

type description struct {
	File     string         `json:"file"`
	Arrays   []placement    `json:"arrays"`
	Settings world.Settings `json:"settings"`
	Budget   int            `json:"budget"`
}

// Serve plays a batch for one client, until its input ends.
//
// Each message is a line of JSON. The client's first names the world, num_envs,
// the split and the settings. The reply names a file for both sides to map into
// memory, and describes the arrays in it. From then on the client writes the
// seeds and sends "reset", or writes the actions and sends "step", and the reply
// null says that the arrays are ready. After an error the batch is over. The client
// keeps discrete actions within their choices.
func Serve(ctx context.Context, in io.Reader, out io.Writer, secret episode.Secret) error {
	messages, replies := json.NewDecoder(in), json.NewEncoder(out)
	var r request
	if err := messages.Decode(&r); err != nil {
		return err
	}
	b, err := r.batch(secret)
	if err != nil {
		return errors.Join(err, replies.Encode(world.Refusal{Message: err.Error()}))
	}
	file, err := os.CreateTemp("", "luca-vector-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	// Written out, so that a full disk is an error here and not a fault at some later step.
	if _, err := file.Write(make([]byte, b.layout.size)); err != nil {
		return err
	}
	memory, err := mmap.Map(file, mmap.RDWR, 0)
	if err != nil {
		return err
	}
	defer memory.Unmap() //nolint:errcheck // nothing in it is kept
	b.bind(memory)

	brief := b.env.Condition.Brief()
	jobs := map[string]func(context.Context, int) error{"reset": b.reset, "step": b.step}
	err = replies.Encode(description{file.Name(), b.layout.arrays, brief.Settings, brief.Budget})
	for err == nil {
		var command string
		if err := messages.Decode(&command); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || jobs[command] == nil {
			return errors.New(`send "reset" or "step"`)
		}
		if err := b.each(ctx, jobs[command]); err != nil {
			return errors.Join(err, replies.Encode(world.Refusal{Message: err.Error()}))
		}
		err = replies.Encode(nil)
	}
	return err
}

func (r request) batch(secret episode.Secret) (*batch, error) {
	found, err := world.Find(r.World)
	if err != nil {
		return nil, err
	}
	w, ok := found.(World)
	if !ok {
		return nil, fmt.Errorf("the %s world has no vector environment: play it through sessions", found.About().Name)
	}
	settings := world.Settings{}
	maps.Copy(settings, w.VectorDefaults())
	maps.Copy(settings, r.Settings)
	env, err := episode.NewEnv(w, settings, nil, r.Split, secret)
	if err != nil {
		return nil, err
	}
	return newBatch(env, w, r.Rows)
}
