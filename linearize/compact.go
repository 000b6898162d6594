package linearize

import (
	"errors"
	"fmt"
	"strconv"

	"pepcheck/internal/source"
	"pepcheck/sched/rt/history"
)

// readCompact reads the records that a built program writes in place of lines. A
// record's number stands for its line.
func (r *reader) readCompact() {
	channels, clients := map[uint32]*Object{}, map[uint32]string{}
	var numbers []uint32 // of r.history.Objects
	for e, err := range history.Entries(r.history.File.Text) {
		if err == nil && channels[e.Channel] == nil {
			channels[e.Channel] = &Object{}
			r.history.Objects, numbers = append(r.history.Objects, channels[e.Channel]), append(numbers, e.Channel)
		}
		if o := channels[e.Channel]; err == nil && e.Declares {
			o.Name, o.Model = o.Name+e.Label, Model{Kind: Channel, Capacity: int(e.Capacity &^ (1 << 31))}
		} else if err == nil {
			if clients[e.Client] == "" {
				clients[e.Client] = strconv.FormatUint(uint64(e.Client), 10)
			}
			err = o.addEntry(e, clients[e.Client])
		}
		if errors.Is(err, history.ErrCutShort) {
			r.history.cutShort = fmt.Sprintf("record %d", e.Number)
			r.reportCompact(source.Warning, "cut-short", err.Error()+"; the history is checked without it")
		} else if err != nil {
			r.reportCompact(source.Error, "history", fmt.Sprintf("record %d: %v", e.Number, err))
			return
		}
	}
	for i, o := range r.history.Objects {
		if o.Name = history.Name(o.Name, numbers[i]); o.Model.Kind == "" {
			r.reportCompact(source.Error, "history", fmt.Sprintf("record %d: no record declares its channel", o.Ops[0].Line))
			return
		}
	}
}

// reportCompact points into a file without text, as there is no line to show.
func (r *reader) reportCompact(severity source.Severity, code, message string) {
	span := source.Span{File: &source.File{Path: r.history.File.Path}}
	r.diagnostics = append(r.diagnostics, source.Diagnostic{Severity: severity, Code: code, Span: span, Message: message})
}

func (o *Object) addEntry(e history.Entry, client string) (err error) {
	op := Op{Client: client, Call: e.Call, Line: int32(e.Number), Pending: e.Pending}
	if op.Method, err = Channel.Method(e.Op.String()); err != nil {
		return err
	}
	if e.Op.Sends() {
		op.Args[0] = Value(strconv.FormatInt(e.Value, 10))
	}
	if !e.Pending {
		op.Return = e.Return
	}
	switch e.Ending {
	case history.Refused:
		op.Result = False
	case history.Accepted:
		op.Result = True
	case history.Received:
		op.Result = Value(strconv.FormatInt(e.Value, 10))
	case history.Closed:
		op.Failure = Closed
	case history.Empty:
		op.Failure = Empty
	}
	o.add(op)
	return Model{Kind: Channel}.Validate(&op)
}
