package episode

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"

	"luca/world"
)

// A Secret keys every draw of a private test set. The zero Secret gives the
// public seeds.
type Secret struct {
	key         world.Key
	fingerprint string
}

// NewSecret stretches a phrase, so that its published fingerprint is slow to guess at.
func NewSecret(phrase string) (Secret, error) {
	if phrase == "" {
		return Secret{}, nil
	}
	stretched, err := pbkdf2.Key(sha256.New, phrase, []byte("luca secret"), 200_000, len(world.Key{}))
	if err != nil {
		return Secret{}, err
	}
	key := world.Key(stretched)
	mark := key.For("fingerprint")
	return Secret{key, hex.EncodeToString(mark[:8])}, nil
}

// String keeps the key out of messages.
func (s Secret) String() string { return "secret " + s.fingerprint }
