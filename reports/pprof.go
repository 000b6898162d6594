package reports

import (
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"pepcheck/reports/result"
)

// The profile is encoded here because the package that pprof has for it compiles
// regular expressions at start-up, which would cost every command 0.3 ms. Tests
// read our output with that package. The numbers are those of profile.proto.
const (
	profileSampleType        = 1
	profileSample            = 2
	profileMapping           = 3
	profileLocation          = 4
	profileFunction          = 5
	profileStrings           = 6
	profileDuration          = 10
	profileDefaultSampleType = 14

	sampleLocation, sampleValue, sampleLabel                           = 1, 2, 3
	mappingFile, mappingHasFunctions, mappingHasFiles, mappingHasLines = 5, 7, 8, 9
	locationMapping, locationLine                                      = 2, 4
	functionName, functionFile                                         = 2, 4

	ownID = 1 // of a mapping, location or function
)

// A message is an encoded protocol buffer.
type message []byte

func (m message) number(field int, value uint64) message {
	return binary.AppendUvarint(binary.AppendUvarint(m, uint64(field)<<3), value)
}

func (m message) bytes(field int, value []byte) message {
	const lengthDelimited = 2
	return append(binary.AppendUvarint(binary.AppendUvarint(m, uint64(field)<<3|lengthDelimited), uint64(len(value))), value...)
}

// pair encodes a ValueType, a Label or a Line: the fields 1 and 2.
func pair(a, b uint64) message { return message{}.number(1, a).number(2, b) }

type profile struct {
	encoded   message
	strings   map[string]uint64
	locations map[result.Frame]uint64
}

func (p *profile) add(field int, value []byte) { p.encoded = p.encoded.bytes(field, value) }

func (p *profile) text(s string) uint64 {
	index, found := p.strings[s]
	if !found {
		index = uint64(len(p.strings))
		p.strings[s] = index
		p.add(profileStrings, []byte(Visible(s)))
	}
	return index
}

// location gives each frame a function of its own, which pprof joins by name.
func (p *profile) location(f result.Frame) uint64 {
	id, found := p.locations[f]
	if !found {
		id = uint64(len(p.locations) + 1)
		p.locations[f] = id
		p.add(profileFunction, message{}.number(ownID, id).number(functionName, p.text(f.Function)).number(functionFile, p.text(f.File)))
		p.add(profileLocation, message{}.number(ownID, id).number(locationMapping, 1).bytes(locationLine, pair(id, uint64(f.Line))))
	}
	return id
}

// WritePprof writes the waiting stacks as a profile for go tool pprof. Its first
// two sample types are those of Go's mutex profile, and the others are for idle waits.
func WritePprof(w io.Writer, c *result.Contention) error {
	p := &profile{strings: map[string]uint64{}, locations: map[result.Frame]uint64{}}
	p.text("")
	for _, kind := range [][2]string{{"contentions", "count"}, {"delay", "nanoseconds"}, {"idle_waits", "count"}, {"idle", "nanoseconds"}} {
		p.add(profileSampleType, pair(p.text(kind[0]), p.text(kind[1])))
	}
	// This mapping says that all is named already, so pprof looks for no executable.
	p.add(profileMapping, message{}.number(ownID, 1).number(mappingFile, p.text(c.Command)).
		number(mappingHasFunctions, 1).number(mappingHasFiles, 1).number(mappingHasLines, 1))
	for _, lock := range c.Locks {
		for _, stack := range lock.Stacks {
			var sample message
			for _, f := range stack.Frames {
				sample = sample.number(sampleLocation, p.location(f))
			}
			values := []uint64{stack.Waits, uint64(stack.Total), 0, 0}
			if lock.Idle {
				values = []uint64{0, 0, values[0], values[1]}
			}
			for _, value := range values {
				sample = sample.number(sampleValue, value)
			}
			sample = sample.bytes(sampleLabel, pair(p.text("lock"), p.text(lock.Name)))
			p.add(profileSample, sample.bytes(sampleLabel, pair(p.text("kind"), p.text(lock.Kind))))
		}
	}
	delay := p.text("delay")
	compressed := gzip.NewWriter(w)
	_, err := compressed.Write(p.encoded.number(profileDefaultSampleType, delay).number(profileDuration, uint64(c.Seconds*float64(time.Second))))
	return errors.Join(err, compressed.Close())
}
