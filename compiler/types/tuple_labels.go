package types

// Labels returns the element of a tuple type that each label names, by all that the
// program says of the type. That is -1 for a label that it gives to several elements.
func (t *Type) Labels() map[string]int { return t.labels }
