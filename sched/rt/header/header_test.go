package header

import (
	"testing"
	"unsafe"
)

func TestLayout(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		t.Skip("the layout is fixed only on 64-bit machines")
	}
	var h Header
	var l Label
	var r Registry
	var p Party
	var s Sum
	got := [...]uintptr{
		unsafe.Offsetof(h.Word), unsafe.Offsetof(h.Magic), unsafe.Offsetof(h.Kind), unsafe.Offsetof(h.Holder),
		unsafe.Offsetof(h.Label), unsafe.Offsetof(h.HolderSite), unsafe.Sizeof(h),
		unsafe.Offsetof(l.Site.File), unsafe.Offsetof(l.Site.Line), unsafe.Offsetof(l.Site.Column), unsafe.Sizeof(l.Site),
		unsafe.Offsetof(l.Name), unsafe.Offsetof(l.Site), unsafe.Sizeof(l),
		unsafe.Offsetof(r.Watch), unsafe.Offsetof(r.Lost), unsafe.Offsetof(r.Parties), unsafe.Offsetof(r.Sums), unsafe.Sizeof(r),
		unsafe.Offsetof(p.ID), unsafe.Offsetof(p.Turns), unsafe.Offsetof(p.Running), unsafe.Offsetof(p.Thread), unsafe.Offsetof(p.Goroutine), unsafe.Offsetof(p.Job), unsafe.Offsetof(p.Receives), unsafe.Offsetof(p.Kind), unsafe.Offsetof(p.Timed), unsafe.Offsetof(p.Object), unsafe.Offsetof(p.Site), unsafe.Offsetof(p.Joins), unsafe.Offsetof(p.Since), unsafe.Sizeof(p),
		unsafe.Offsetof(s.Label), unsafe.Offsetof(s.HolderSite), unsafe.Offsetof(s.Kind), unsafe.Offsetof(s.Depth), unsafe.Offsetof(s.Frames), unsafe.Offsetof(s.Total), unsafe.Offsetof(s.Max), unsafe.Offsetof(s.Timeouts), unsafe.Offsetof(s.Buckets), unsafe.Sizeof(s),
	}
	want := [...]uintptr{
		WordOffset, MagicOffset, KindOffset, HolderOffset, LabelOffset, HolderSiteOffset, Size,
		SiteFileOffset, SiteLineOffset, SiteColumnOffset, SiteSize,
		LabelNameOffset, LabelSiteOffset, LabelSize,
		RegistryWatchOffset, RegistryLostOffset, RegistryPartiesOffset, RegistrySumsOffset, RegistrySize,
		PartyIDOffset, PartyTurnsOffset, PartyRunningOffset, PartyThreadOffset, PartyGoroutineOffset, PartyJobOffset, PartyReceivesOffset, PartyKindOffset, PartyTimedOffset, PartyObjectOffset, PartySiteOffset, PartyJoinsOffset, PartySinceOffset, PartySize,
		SumLabelOffset, SumHolderSiteOffset, SumKindOffset, SumDepthOffset, SumFramesOffset, SumTotalOffset, SumMaxOffset, SumTimeoutsOffset, SumBucketsOffset, SumSize,
	}
	if got != want {
		t.Errorf("the structs have the layout %v, and the constants say %v", got, want)
	}
}
