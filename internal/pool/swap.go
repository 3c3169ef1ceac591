package pool

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"log"
	"os"
	"sync"

	"golang.org/x/sync/semaphore"

	"luca/episode"
	"luca/record"
)

// When memory is short, transcripts and large messages wait on disk. To refuse a
// call instead would either count our limit against an agent, or let one that is
// doing badly flood its episode out of the mean.

// swapFileSize is the size at which a swap file gives way to a new one. The
// collector closes each, and so frees its space, once no episode refers to it.
const swapFileSize = 64 << 20

// A swap is the file that all episodes' calls are appended to.
type swap struct {
	mu   sync.Mutex
	file *os.File
	size int64
}

func (s *swap) put(content []byte) (_ *io.SectionReader, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil || s.size >= swapFileSize {
		s.size = 0
		if s.file, err = namelessFile(); err != nil {
			return nil, err
		}
	}
	if _, err := s.file.WriteAt(content, s.size); err != nil {
		return nil, err
	}
	part := io.NewSectionReader(s.file, s.size, int64(len(content)))
	s.size += part.Size()
	return part, nil
}

// namelessFile is a temporary file of which even a kill leaves nothing.
func namelessFile() (*os.File, error) {
	folder, err := os.OpenRoot(os.TempDir()) // whose files Windows too can remove while they are open
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	name := "luca-" + rand.Text()
	file, err := folder.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return file, folder.Remove(name)
}

func (p *Pool) errSwap(cause error) error {
	log.Printf("memory is short, and the temporary folder cannot be used in its place: %v", cause)
	return p.errMemory()
}

// A queue bounds the bytes that are in use at once. One who needs more than it has goes alone.
type queue struct {
	free *semaphore.Weighted
	size int64
}

func newQueue(size int64) queue { return queue{semaphore.NewWeighted(size), size} }

// wait returns when there is room for the copies of a text.
func (q queue) wait(text int64) (done func()) {
	bytes := min(copies*text, q.size)
	_ = q.free.Acquire(context.Background(), bytes) // which fails only if its context ends
	return func() { q.free.Release(bytes) }
}

// swapped are an episode's first calls. They change only under both its
// session's lock and its own.
type swapped struct {
	parts        []*io.SectionReader
	calls, bytes int
}

// makeRoom swaps out the episode's calls if memory is short. It fails only if
// they cannot go to disk, and the limit is passed.
func (s *Session) makeRoom() error {
	p := s.pool
	if p.memory.Load() <= p.ceiling() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.share.excess == 0 {
		return nil
	}
	err := s.live.Offload(func(calls []record.Call) error {
		part, err := p.swap.put(record.Encode(calls))
		if err == nil {
			s.swapped = swapped{append(s.swapped.parts, part), s.swapped.calls + len(calls), s.swapped.bytes + record.Size(calls...)}
		}
		return err
	})
	s.count()
	if err != nil && p.memory.Load() > p.config.Memory {
		return p.errSwap(err)
	}
	return nil
}

// withCalls lends all of the episode's calls, given those that are in memory. It needs either lock.
func (s *Session) withCalls(latest []record.Call, use func([]record.Call) error) error {
	defer s.pool.transcripts.wait(int64(s.swapped.bytes + record.Size(latest...)))()
	if s.swapped.parts == nil {
		return use(latest)
	}
	all := make([]record.Call, 0, s.swapped.calls+len(latest))
	for _, part := range s.swapped.parts {
		var calls []record.Call
		if err := json.NewDecoder(io.NewSectionReader(part.Outer())).Decode(&calls); err != nil {
			log.Print(err)
			return Unavailable.Errorf("the episode's calls cannot be read back from disk: the server's log says why")
		}
		all = append(all, calls...)
	}
	return use(append(all, latest...))
}

// A Meter reads a message, and counts a large one against the memory limit as
// it arrives. If memory is short, the rest arrives on disk and then waits its
// turn, so a stalled message holds up no other. If that cannot be, it fails with Full.
type Meter struct {
	pool       *Pool
	from       io.Reader
	read, held int64
	file       *os.File
	done       func()
}

// Meter starts to read a message. The caller must close it when it is done with the bytes.
func (p *Pool) Meter(message io.Reader) *Meter { return &Meter{pool: p, from: message} }

func (m *Meter) Read(into []byte) (int, error) {
	n, err := m.from.Read(into)
	m.read += int64(n)
	due := copies*(m.read-SmallMessage) - m.held
	switch {
	case due <= 0 || m.file != nil:
	case m.pool.take(due):
		m.held += due
	case err == nil:
		err = m.spool()
	}
	return n, err
}

func (m *Meter) spool() (err error) {
	var rest int64
	if m.file, err = namelessFile(); err == nil {
		rest, err = io.Copy(m.file, io.LimitReader(m.from, episode.MaxArguments+1)) // enough to show that it is too large
	}
	if _, ours := errors.AsType[*fs.PathError](err); ours {
		return m.pool.errSwap(err)
	} else if err != nil {
		return err
	}
	m.from, m.done = io.NewSectionReader(m.file, 0, rest), m.pool.messages.wait(m.read+rest)
	return nil
}

// Close stops counting the message.
func (m *Meter) Close() error {
	m.pool.memory.Add(-m.held)
	if m.file != nil {
		_ = m.file.Close() // nothing more is read from it
	}
	if m.done != nil {
		m.done()
	}
	m.held, m.file, m.done = 0, nil, nil
	return nil
}
