package attempt

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"

	"pepcheck/explore/search"
)

// The shards of a search do not communicate. Each works out the same beginning,
// on one core and with no regard to time, and then takes its own pieces of what
// is left.
//
// Each execution lies wholly in the beginning and the pieces of one shard, so if
// it refutes the guess, that shard sees it. The pieces of the others were cut
// under the same wrong guess and they may never find out. So a shard whose next
// guess does not lead to the same deal covers everything by itself.

// A Deal is a way to cut the work into pieces, which its hash sums up.
type Deal struct{ sum hash.Hash }

// NewDeal starts a deal with what the guesses are.
func (a *Attempt) NewDeal(name string) Deal {
	d := Deal{sha256.New()}
	d.Describe(fmt.Sprint(name, a.Options.Shard.Count))
	for _, r := range a.Reductions.List {
		d.Describe(r.Describe())
	}
	return d
}

// Describe adds to what the shards must agree on. That cannot include the hashes
// of parts, which depend on what other searches of the program have named.
func (d Deal) Describe(text string) { _, _ = fmt.Fprintln(d.sum, text) }

// Accept returns the shard whose pieces the attempt must cover: its own if this is
// the deal that the others have, and otherwise the one that owns them all.
func (a *Attempt) Accept(d Deal) search.Shard {
	sum := hex.EncodeToString(d.sum.Sum(nil)[:16])
	if a.firstDeal = cmp.Or(a.firstDeal, sum); sum != a.firstDeal {
		return search.Shard{}
	}
	a.partition = sum
	return a.Options.Shard
}
