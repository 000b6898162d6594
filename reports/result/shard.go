package result

// A Shard says which part of a divided search a report is about, and what the
// other parts must agree with.
type Shard struct {
	Index int `json:"index"` // from 0
	Count int `json:"count"`

	Program string            `json:"program_hash"`
	Flags   map[string]string `json:"flags"`            // those that change what is searched, and pepcheck's version
	Inputs  map[string]Input  `json:"inputs,omitempty"` // by path
	Given   map[string]string `json:"given,omitempty"`  // a digest of each variable that was read, and of standard input

	Covered   Extent   `json:"covered"`
	Search    string   `json:"search,omitempty"`    // that covered it
	Partition string   `json:"partition,omitempty"` // a hash of how the work was cut up, if Covered is OwnPart
	Ranges    []string `json:"ranges,omitempty"`    // Report.Covered, should all parts be complete

	// Deals has a hash of how the work was cut up for each bound, from 0, of which it covered its part.
	Deals []string `json:"deals,omitempty"`
	// Bounded says that the last of those is the bound that was asked for, so Ranges are not a proof's.
	Bounded bool `json:"bounded,omitempty"`
}

// An Input is what the program found at a real path.
type Input struct {
	Error int64  `json:"error,omitempty"` // that opening it gives
	Hash  string `json:"hash,omitempty"`  // of its contents, if it read them
}

// Extent is how much of the work a shard finished.
type Extent string

// The extents.
const (
	Unfinished Extent = "unfinished"
	OwnPart    Extent = "part"
	Whole      Extent = "whole" // the other shards' parts too
)
