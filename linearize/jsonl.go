package linearize

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/tidwall/gjson"

	"pepcheck/internal/source"
)

// Version is the version of the JSON Lines format that Parse reads.
const Version = 1

// A versionError ends reading: the other lines follow rules that we do not know.
type versionError string

func (v versionError) Error() string {
	return fmt.Sprintf("the history has version %s; this pepcheck reads version %d", excerpt(string(v)), Version)
}

type field uint8

const (
	fieldObject field = iota
	fieldClient
	fieldOp
	fieldArgs
	fieldResult
	fieldCall
	fieldReturn
	fieldError
	fieldModel
	fieldCapacity
	fieldInitial
	fieldVersion
)

var fieldNames = [...]string{
	"object", "client", "op", "args", "result", "call", "return", "error", "model", "capacity", "initial", "version",
}

// fields holds the JSON text of each field of a line, or "" where it has none.
type fields [len(fieldNames)]string

// otherNames are what else people call the fields whose absence has a meaning.
var otherNames = map[field][]string{
	fieldReturn:   {"end", "ended", "end_time", "finish", "finished", "complete", "completed", "response", "done", "stop"},
	fieldCapacity: {"size", "bound", "limit"},
	fieldInitial:  {"start", "value", "default"},
}

// misnamed refuses a line that lacks one of those, if an unused field seems meant for
// it. A call without its "return" would count as pending, and so hide a fault.
func (f *fields) misnamed(i field, unused []string) error {
	for _, key := range unused {
		name, meant := strings.ToLower(strings.TrimSpace(key)), fieldNames[i]
		alike := len(name) > 2 && (strings.HasPrefix(name, meant) || strings.HasPrefix(meant, name) || levenshtein.ComputeDistance(name, meant) <= 2)
		if f[i] == "" && (alike || slices.Contains(otherNames[i], name)) {
			return fmt.Errorf("the line has %s but no '%s'; rename it, or add \"%[2]s\": null", quote(key), meant)
		}
	}
	return nil
}

// A declared object collects its calls. Lines come in any order, so those that
// precede the declaration wait in early.
type declared struct {
	*Object
	line  int32 // of the declaration; 0 until then
	early []record
}

type jsonReader struct {
	*reader
	objects map[string]*declared
	named   []*declared // in order of first mention

	returns  bool   // some line has a "return"
	doubtful record // the first that has none, but an outcome and unused fields
}

func (r *reader) readJSONLines() {
	j := &jsonReader{reader: r, objects: map[string]*declared{}}
	for rec := range r.lines(true) {
		switch err := j.readLine(rec); {
		case err == nil:
		case errors.As(err, new(versionError)):
			r.fail(rec, err)
			return
		case r.endsFile(rec) && len(j.named) > 0 && isCutShort(rec.text):
			r.cutShort(rec)
		default:
			r.fail(rec, err)
		}
	}
	clean := !source.HasErrors(r.diagnostics)
	if clean && !j.returns && j.doubtful.line != 0 {
		r.fail(j.doubtful, errors.New("this call has an outcome, but no line has a 'return'; give that name to the time when a call ends"))
	}
	for _, o := range j.named {
		// After a bad line, that may have been the declaration.
		if o.line == 0 && clean && !r.gaveUp() {
			r.fail(o.early[0], fmt.Errorf("no line declares the 'model' of %s", quote(o.Name)))
		}
		nullMeansAbsent(o.Object)
		r.history.Objects = append(r.history.Objects, o.Object)
	}
}

// isCutShort reports whether text is the start of a JSON object. A crash can also
// leave zeros where the rest was to go.
func isCutShort(text string) bool {
	text = strings.TrimRight(text, "\x00")
	if text == "" {
		return true
	}
	err := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage))
	return text[0] == '{' && errors.Is(err, io.ErrUnexpectedEOF)
}

func (j *jsonReader) readLine(rec record) error {
	var f fields
	unused, err := f.split(rec.text)
	if err != nil {
		return err
	}
	if v := f[fieldVersion]; v != "" && canonical(v) != Value(strconv.Itoa(Version)) {
		return versionError(v)
	} else if v != "" && f == (fields{fieldVersion: v}) {
		return nil
	}
	name, err := f.name(fieldObject)
	if err != nil {
		return err
	}
	o := j.objects[name]
	if o == nil {
		o = &declared{Object: &Object{Name: name}}
		j.objects[name], j.named = o, append(j.named, o)
	}
	switch {
	case f[fieldModel] != "":
		return j.declare(o, &f, unused, rec.line)
	case o.line == 0:
		o.early = append(o.early, rec)
		return nil
	}
	op, err := f.op(o.Model)
	op.Line = rec.line
	o.add(op)
	if err == nil && op.Pending && unused != nil {
		if err = f.misnamed(fieldReturn, unused); f[fieldReturn] == "" && (f.has(fieldResult) || f.has(fieldError)) && j.doubtful.line == 0 {
			j.doubtful = rec
		}
	}
	j.returns = j.returns || f[fieldReturn] != ""
	return err
}

func (j *jsonReader) declare(o *declared, f *fields, unused []string, line int32) error {
	model, err := f.model()
	if err == nil && model.Kind == Channel {
		err = f.misnamed(fieldCapacity, unused)
	} else if err == nil && (model.Kind == Register || model.Kind == Counter) {
		err = f.misnamed(fieldInitial, unused)
	}
	switch {
	case err != nil:
		return err
	case o.line != 0 && model != o.Model:
		return fmt.Errorf("%s is declared differently on line %d", quote(o.Name), o.line)
	case o.line != 0:
		return nil
	}
	o.Model, o.line = model, line
	for _, rec := range o.early {
		if err := j.readLine(rec); err != nil && !j.gaveUp() {
			j.fail(rec, err)
		}
	}
	o.early = nil
	return nil
}

// nullMeansAbsent reads a result of null as "no value", the way that many
// languages' collections give it, unless null is ever stored.
func nullMeansAbsent(o *Object) {
	failures := vocabulary[o.Model.Kind].failures
	if len(failures) != 1 || slices.ContainsFunc(o.Ops, func(op Op) bool { return op.Args[max(0, op.Method.Arity()-1)] == Null }) {
		return
	}
	for i := range o.Ops {
		if op := &o.Ops[i]; op.Result == Null {
			op.Result, op.Failure = None, failures[0]
		}
	}
}

// split fills f from a line. It returns the names of the other fields.
func (f *fields) split(line string) (unused []string, err error) {
	if err := checkText(line); err != nil {
		return nil, err
	}
	if len(line) > 2*maxNesting {
		if err := checkNesting(line); err != nil {
			return nil, err
		}
	}
	if line[0] != '{' {
		return nil, errors.New("each line must be one JSON object")
	}
	if !gjson.Valid(line) {
		return nil, fmt.Errorf("malformed JSON: %v", json.Unmarshal([]byte(line), new(json.RawMessage)))
	}
	gjson.Parse(line).ForEach(func(key, value gjson.Result) bool {
		switch i := slices.Index(fieldNames[:], key.Str); {
		case i < 0:
			unused = append(unused, key.Str)
		case f[i] != "":
			err = fmt.Errorf("'%s' appears twice", key.Str)
		default:
			f[i] = value.Raw
		}
		return err == nil
	})
	return unused, err
}

func (f *fields) has(i field) bool { return f[i] != "" && f[i] != string(Null) }

// name reads a string, or a number that stands for one.
func (f *fields) name(i field) (string, error) {
	switch raw := f[i]; {
	case raw == "":
		return "", fmt.Errorf("the line has no '%s'", fieldNames[i])
	case raw[0] == '"':
		return gjson.Parse(raw).Str, nil
	case isInteger(Value(raw)):
		return raw, nil
	}
	return "", fmt.Errorf("'%s' must be a string or an integer, not %s", fieldNames[i], excerpt(f[i]))
}

func (f *fields) integer(i field) (int64, error) {
	if f[i] == "" {
		return 0, fmt.Errorf("the line has no '%s'", fieldNames[i])
	}
	n, err := strconv.ParseInt(strings.TrimSuffix(f[i], ".0"), 10, 64) // as a table of floats writes it
	if err != nil {
		return 0, fmt.Errorf("'%s' must be a 64-bit integer, not %s", fieldNames[i], excerpt(f[i]))
	}
	return n, nil
}

func (f *fields) model() (m Model, err error) {
	name, err := f.name(fieldModel)
	if err != nil {
		return m, err
	}
	if m.Kind, err = ParseKind(name); err != nil {
		return m, err
	}
	if f.has(fieldCapacity) {
		n, err := f.integer(fieldCapacity)
		if err != nil || n < 0 || m.Kind != Channel {
			return m, errors.New("'capacity' is for channels, and must be an integer, 0 or more")
		}
		m.Capacity = int(min(n, math.MaxInt32))
	}
	if f.has(fieldInitial) {
		if m.Initial = canonical(f[fieldInitial]); m.Kind != Register && (m.Kind != Counter || !isInteger(m.Initial)) {
			return m, errors.New("'initial' is for registers, or an integer for counters")
		}
	}
	if f.has(fieldOp) || f.has(fieldCall) {
		return m, errors.New("a line that declares a model cannot also be an operation")
	}
	return m, nil
}

func (f *fields) op(m Model) (op Op, err error) {
	name, err := f.name(fieldOp)
	if err != nil {
		return op, err
	}
	if op.Method, err = m.Kind.Method(name); err != nil {
		return op, err
	}
	if op.Client, err = f.name(fieldClient); err != nil {
		return op, err
	}
	if op.Args, err = f.arguments(op.Method); err != nil {
		return op, err
	}
	if op.Call, err = f.integer(fieldCall); err != nil {
		return op, err
	}
	if op.Pending = !f.has(fieldReturn); !op.Pending {
		if err := f.outcome(&op); err != nil {
			return op, err
		}
	}
	return op, m.Validate(&op)
}

func (f *fields) arguments(method Method) (args [2]Value, err error) {
	n := 0
	if raw := f[fieldArgs]; f.has(fieldArgs) {
		if raw[0] != '[' {
			return args, errors.New("'args' must be an array")
		}
		gjson.Parse(raw).ForEach(func(_, arg gjson.Result) bool {
			if n < method.Arity() {
				args[n] = canonical(arg.Raw)
			}
			n++
			return true
		})
	}
	// The timeout of receive_for may be given, but times have no unit to hold it to.
	if n != method.Arity() && (method != ReceiveFor || n != 1) {
		return args, fmt.Errorf("'%s' takes %d in 'args', not %d", method, method.Arity(), n)
	}
	return args, nil
}

func (f *fields) outcome(op *Op) (err error) {
	if f.has(fieldError) {
		i := slices.Index(failureNames[:], gjson.Parse(f[fieldError]).Str)
		if i <= 0 {
			return fmt.Errorf("unknown 'error' %s; the errors are %s", excerpt(f[fieldError]), strings.Join(failureNames[1:], ", "))
		}
		op.Failure = Failure(i)
	}
	op.Result = canonical(f[fieldResult])
	if void := signatures[op.Method].yields == nothing; op.Result == Null && op.Failure != 0 || void && (op.Result == Null || op.Result == True) {
		op.Result = None
	}
	op.Return, err = f.integer(fieldReturn)
	return err
}

// canonical gives valid JSON one spelling for each value, whatever its spacing,
// escapes, order of keys and notation of numbers.
func canonical(raw string) Value {
	switch {
	case raw == "" || raw[0] == 't' || raw[0] == 'f' || raw[0] == 'n':
		return Value(raw)
	case raw[0] == '"' && !strings.Contains(raw, `\`):
		return Value(raw)
	case raw[0] == '"':
		return stringValue(gjson.Parse(raw).Str)
	case raw[0] == '[' || raw[0] == '{':
		var parts []string
		gjson.Parse(raw).ForEach(func(key, value gjson.Result) bool {
			part := canonical(value.Raw)
			if raw[0] == '{' {
				part = canonical(key.Raw) + ":" + part
			}
			parts = append(parts, string(part))
			return true
		})
		if raw[0] == '{' {
			slices.Sort(parts)
		}
		return Value(raw[:1] + strings.Join(parts, ",") + raw[len(raw)-1:])
	case raw == "-0":
		return "0"
	case strings.ContainsAny(raw, ".eE"):
		if x, err := strconv.ParseFloat(raw, 64); err == nil {
			return Value(strconv.FormatFloat(x, 'f', -1, 64))
		}
	}
	return Value(raw) // an integer keeps all its digits
}

// stringValue spells s in JSON, escaping only what JSON forbids.
func stringValue(s string) Value {
	text := []byte{'"'}
	for _, c := range []byte(s) {
		switch {
		case c == '"' || c == '\\':
			text = append(text, '\\', c)
		case c < ' ':
			text = fmt.Appendf(text, `\u%04x`, c)
		default:
			text = append(text, c)
		}
	}
	return Value(append(text, '"'))
}
