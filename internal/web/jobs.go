package web

import (
	"context"
	"sync"
)

// jobs runs what outlasts a request.
type jobs struct {
	ctx     context.Context
	cancel  context.CancelFunc
	mu      sync.Mutex
	running sync.WaitGroup
	// heavy is held by whatever keeps a processor busy for long, so that pages still answer.
	heavy sync.Mutex
}

func newJobs() *jobs {
	j := new(jobs)
	j.ctx, j.cancel = context.WithCancel(context.Background())
	return j
}

// run starts a job, unless the lab has closed.
func (j *jobs) run(job func(context.Context)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ctx.Err() == nil {
		j.running.Go(func() { job(j.ctx) })
	}
}

func (j *jobs) close() {
	j.mu.Lock()
	j.cancel()
	j.mu.Unlock()
	j.running.Wait()
}
