package study

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"luca/record"
)

const maxShards = 1_000_000

// A Shard is one of Count disjoint parts of a study; the zero Shard is all of it.
//
// Each agent and condition deals its seeds round the shards, from a start that
// follows from its identity alone. So shards get even shares of the costly
// conditions, and an episode keeps its shard when the study grows.
type Shard struct{ Index, Count int64 }

// ParseShard reads I/N, slurm, or slurm/N for an array that runs only some of N shards.
func ParseShard(text string, getenv func(string) string) (Shard, error) {
	index, count, hasCount := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "/")
	n, err := strconv.ParseInt(count, 10, 64)
	valid := err == nil && n >= 1 && n <= maxShards
	if index == "slurm" && (valid || !hasCount) {
		return slurmShard(n, getenv)
	}
	if i, err := strconv.ParseInt(index, 10, 64); valid && err == nil && i >= 0 && i < n {
		return Shard{i, n}, nil
	}
	return Shard{}, fmt.Errorf("%.40q is not a shard: write I/N with I from 0 to N-1, such as 0/4, or slurm, or slurm/N", text)
}

// slurmShard takes an array numbered from 0 or from 1, whose task N is shard 0.
func slurmShard(count int64, getenv func(string) string) (Shard, error) {
	read := func(name string) int64 {
		n, _ := strconv.ParseInt(getenv("SLURM_ARRAY_TASK_"+name), 10, 64)
		return n
	}
	if getenv("SLURM_ARRAY_TASK_ID") == "" {
		return Shard{}, errors.New("SLURM_ARRAY_TASK_ID is not set: submit the job with sbatch --array=0-3, or give --shard I/N")
	}
	if count == 0 {
		count = read("COUNT")
		first := read("MIN")
		// Task 2 of 4, run again alone, must not take itself for the whole study.
		if last := cmp.Or(read("MAX"), first+count-1); count < 2 || first > 1 || last-first+1 != count {
			return Shard{}, errors.New("this Slurm array is not a whole range such as 0-3, so it does not tell how many shards there are: say so with --shard slurm/N")
		}
	}
	id := read("ID")
	if id < 0 || id > count {
		return Shard{}, fmt.Errorf("task %d of the Slurm array is not one of %d shards", id, count)
	}
	return Shard{id % count, count}, nil
}

// Path names the shard's own database, beside the given one.
func (s Shard) Path(db string) string {
	extension := filepath.Ext(db)
	return fmt.Sprintf("%s.shard-%d-of-%d%s", strings.TrimSuffix(db, extension), s.Index, s.Count, extension)
}

func (s Shard) holds(n int64) bool { return n%s.Count == s.Index }

// count is how many seeds the shard holds, once each has had offset added.
func (s Shard) count(seeds record.Seeds, offset int64) (n int64) {
	below := func(end int64) int64 { return (end + offset + s.Count - 1 - s.Index) / s.Count }
	for _, span := range seeds {
		n += below(span.Last+1) - below(span.First)
	}
	return n
}
