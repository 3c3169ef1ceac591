package store

import (
	"encoding/json"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Neither constructor fails with these options.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(1<<30))
		return decoder
	})
)

func pack(content []byte) []byte {
	return compressor().EncodeAll(content, make([]byte, 0, len(content)/4))
}

func unpack(packed []byte) ([]byte, error) { return decompressor().DecodeAll(packed, nil) }

func unpackJSON(packed []byte, into any) error {
	text, err := unpack(packed)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
