package episode

import (
	"sync"

	"luca/record"
)

// maxEnvs bounds an EnvCache, since an environment may hold a large file.
const maxEnvs = 16

// An EnvCache is EnvOf for many records, which builds what they share once.
// It is safe for concurrent use.
type EnvCache struct {
	Secret Secret

	mu   sync.Mutex
	envs map[string]func() (*Env, error)
}

// Of returns the environment that a record was played on.
func (c *EnvCache) Of(r *record.Record) (*Env, error) {
	condition := *r.Group
	condition.Agent, condition.AgentSettings = "", nil
	key := condition.Key() + r.File

	c.mu.Lock()
	env := c.envs[key]
	if env == nil {
		if c.envs == nil || len(c.envs) == maxEnvs {
			c.envs = map[string]func() (*Env, error){}
		}
		env = sync.OnceValues(func() (*Env, error) { return EnvOf(r, c.Secret) })
		c.envs[key] = env
	}
	c.mu.Unlock()
	return env()
}
