package result

// A Listing is the result of the list command.
type Listing struct {
	Programs []EntryPoint `json:"programs"`
	Tests    []EntryPoint `json:"tests"`
}

// An EntryPoint is a function that a search can start from.
type EntryPoint struct {
	Name string `json:"name"`
	Location
}
