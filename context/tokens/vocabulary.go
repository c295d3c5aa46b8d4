package tokens

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"fmt"
	"hash/maphash"
	"math/bits"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

const (
	longestToken = 128 // bytes, in both vocabularies
	rankBits     = 18
	noRank       = 1<<rankBits - 1 // above every rank
)

// A vocabulary maps tokens to ranks. It is a flat hash table because a Go map
// of this size takes several times longer to fill, and every program that
// counts pays that at its start. It holds no pointers for the collector to trace.
type vocabulary struct {
	tokens []byte   // every token, in rank order
	starts []uint32 // token r is tokens[starts[r]:starts[r+1]]
	slots  []uint32 // 0 when free; else a tag from the hash, then rankBits of rank
	seed   maphash.Seed
}

// loadVocabulary reads an embedded file whose line r is token r in base64, a
// space and r. The file is fixed by go.sum, so a failure is a broken build.
func loadVocabulary(name string, size int) *vocabulary {
	v := &vocabulary{
		tokens: make([]byte, 0, 7*size),
		starts: make([]uint32, 1, size+1),
		slots:  make([]uint32, 1<<bits.Len(uint(2*size))),
		seed:   maphash.MakeSeed(),
	}
	if err := v.read(name + ".tiktoken"); err != nil {
		panic(fmt.Sprintf("tokens: embedded vocabulary %s: %v", name, err))
	}
	for rank := range uint32(size) {
		slot, tag := v.place(maphash.Bytes(v.seed, v.token(rank)))
		for v.slots[slot] != 0 {
			slot = v.after(slot)
		}
		v.slots[slot] = tag | rank
	}
	return v
}

func (v *vocabulary) read(name string) error {
	file, err := assets.Assets.Open(name)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // an embedded file cannot fail to close
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		line := lines.Bytes()
		v.tokens, err = base64.StdEncoding.AppendDecode(v.tokens, line[:bytes.IndexByte(line, ' ')])
		if err != nil {
			return err
		}
		v.starts = append(v.starts, uint32(len(v.tokens)))
	}
	return lines.Err()
}

// rank returns the rank of token, or noRank if it is not one.
func (v *vocabulary) rank(token string) uint32 {
	slot, tag := v.place(maphash.String(v.seed, token))
	for ; v.slots[slot] != 0; slot = v.after(slot) {
		if rank := v.slots[slot] ^ tag; rank < noRank && string(v.token(rank)) == token {
			return rank
		}
	}
	return noRank
}

func (v *vocabulary) token(rank uint32) []byte { return v.tokens[v.starts[rank]:v.starts[rank+1]] }

// place returns the first slot to try for a hash, and its tag, which is never 0.
func (v *vocabulary) place(hash uint64) (slot int, tag uint32) {
	return int(hash) & (len(v.slots) - 1), (uint32(hash>>32) | 1) << rankBits
}

func (v *vocabulary) after(slot int) int { return (slot + 1) & (len(v.slots) - 1) }
