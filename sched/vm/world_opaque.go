package vm

// EachKeptOpaque visits the opaque words that the program keeps in objects.
func (w *World) EachKeptOpaque(visit func(word)) { w.m.EachKeptOpaque(w.live(), visit) }

// Additions returns how many the world's runs have made to opaque sums.
func (w *World) Additions() int { return w.m.Additions }
