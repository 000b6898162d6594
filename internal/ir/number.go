package ir

// Extend returns the low bits that the integer kind k holds, extended to 64 by
// its sign: the form of Const.Bits.
func (k Kind) Extend(bits uint64) uint64 {
	shift := 64 - k.Bits()
	if k.IsSigned() {
		return uint64(int64(bits<<shift) >> shift)
	}
	return bits << shift >> shift
}
