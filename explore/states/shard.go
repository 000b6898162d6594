package states

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"

	"pepcheck/explore/search"
	"pepcheck/sched/vm"
)

// The shards of a search do not communicate. Each works out the same beginning,
// on one core and with no regard to time, and then takes its own pieces of what
// is left (shard_states.go, shard_dpor.go).
//
// Each execution lies wholly in the beginning and the pieces of one shard, so if
// it refutes the guess, that shard sees it. The pieces of the others were cut
// under the same wrong guess and they may never find out. So a shard whose next
// guess does not lead to the same deal covers everything by itself.

// A deal is a way to cut the work into pieces, which its hash sums up.
type deal struct{ sum hash.Hash }

func (a *attempt) newDeal(search string) deal {
	d := deal{sha256.New()}
	d.describe(search, a.options.Shard.Count, a.guess.tier, a.guess.racing, len(a.guess.Asymmetric))
	for slot, known := range a.guess.Slots {
		if known != (vm.SlotGuess{}) {
			d.describe(slot, known)
		}
	}
	return d
}

// describe adds to what the shards must agree on. That cannot include the hashes
// of parts, which depend on what other searches of the program have named.
func (d deal) describe(values ...any) { _, _ = fmt.Fprintln(d.sum, values...) }

// accept returns the shard whose pieces the attempt must cover: its own if this is
// the deal that the others have, and otherwise the one that owns them all.
func (a *attempt) accept(d deal) search.Shard {
	sum := hex.EncodeToString(d.sum.Sum(nil)[:16])
	if a.firstDeal = cmp.Or(a.firstDeal, sum); sum != a.firstDeal {
		return search.Shard{}
	}
	a.partition = sum
	return a.options.Shard
}
