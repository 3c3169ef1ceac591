package program

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"luca/record"
)

// Sources are the files that make an agent what it is, as they were when a run began.
type Sources []source

type source struct {
	path   string
	info   os.FileInfo
	digest [sha256.Size]byte
}

// ReadSources takes each of the paths that is a file.
func ReadSources(paths []string) (sources Sources, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			digest, err := digestOf(path)
			if err != nil {
				return nil, err
			}
			sources = append(sources, source{path, info, digest})
		}
	}
	return sources, nil
}

// Identity is a digest of their content, or empty if there are none.
func (s Sources) Identity() string {
	if len(s) == 0 {
		return ""
	}
	var digests []byte
	for _, file := range s {
		digests = append(digests, file.digest[:]...)
	}
	return record.Digest(digests)
}

// check fails once a file has changed, since another agent would then be scored
// under this one's identity. It reads only those that have been touched.
func (s Sources) check() error {
	for _, file := range s {
		if now, err := os.Stat(file.path); err == nil && now.Size() == file.info.Size() && now.ModTime().Equal(file.info.ModTime()) {
			continue
		}
		if digest, err := digestOf(file.path); err != nil || digest != file.digest {
			return fmt.Errorf("%s is part of the agent, and changed during the run. Run again to play it as a new agent; "+
				"if the agent itself writes the file, leave its name out of the command", file.path)
		}
	}
	return nil
}

func digestOf(path string) (digest [sha256.Size]byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return digest, err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	sum.Sum(digest[:0])
	return digest, errors.Join(err, file.Close())
}
