package vm

// EachKeptOpaque visits the opaque words that the program keeps in objects.
func (w *World) EachKeptOpaque(visit func(word)) { w.m.EachKeptOpaque(w.live(), visit) }
