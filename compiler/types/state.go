package types

type typeState struct{}
type fieldState struct{}
type funcState struct{}
type localState struct{}
type constOrigin uint8

func (t *Type) unsafePart() *Type { return t }

// String returns the type as the user would write it.
func (t *Type) String() string { return t.Name }

// String returns the function's name for people, such as "Channel<int>.send".
func (f *Func) String() string { return f.Name }
