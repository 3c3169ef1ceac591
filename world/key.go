package world

import (
	"crypto/sha256"
	"encoding/binary"
)

// A Key names a stream of randomness. Keys derived for different purposes are
// unrelated, and none reveals the key that it came from.
type Key [32]byte

// For derives the key for one purpose, and for one numbered use of it.
func (k Key) For(purpose string, numbers ...int64) Key {
	var room [128]byte
	text := append(room[:0], k[:]...)
	text = binary.AppendUvarint(text, uint64(len(purpose)))
	text = append(text, purpose...)
	for _, n := range numbers {
		text = binary.AppendVarint(text, n)
	}
	return sha256.Sum256(text)
}
