package explore_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/explore/loose"
	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// serviceMutants has the faults of each file: what is there and what stands in its place, in one place or more.
var serviceMutants = map[string]map[string][]string{
	"queue.pep": {
		"finish_wakes_nobody":   {"_changed.notify_all();", ""},
		"queue_is_not_closed":   {"_ready.close();", ""},
		"job_is_queued_first":   {"var id: long = 0;", "var id: long = 0; with (var t = _table.lock()) { id = t.next_id; } _ready.send(id);", "inc();\n        _ready.send(id);", "inc();"},
		"finish_is_not_counted": {"t.unfinished -= 1;", ""},
		"waits_only_once":       {"while (t.jobs[id].status != Status.Done", "if (t.jobs[id].status != Status.Done"},
		"one_attempt_too_many":  {"attempt >= config.max_attempts", "attempt > config.max_attempts"},
		"retry_is_queued_first": {"metrics.retries.inc();", "metrics.retries.inc(); _ready.send(id);", "delay);\n            _ready.send(id);", "delay);"},
		"retry_is_counted_late": {"metrics.retries.inc();", "async.spawn<void>(() => { metrics.retries.inc(); });"},
	},
	"server.pep": {
		"acceptor_is_not_cancelled": {"_acceptor.cancel();", ""},
		"workers_are_joined_first":  {"queue.drain();", "for (var w in _workers) { w.join(); } queue.drain();"},
		"answer_has_no_line_end":    {"stream.print_line(answer(", "stream.print(answer("},
	},
	"ids.pep": {
		"id_is_loaded_and_stored": {"return last_id.fetch_add(1) + 1;", "var id = last_id.load() + 1; last_id.store(id); return id;"},
		"id_is_loaded_afterwards": {"return last_id.fetch_add(1) + 1;", "last_id.fetch_add(1); return last_id.load();"},
		"ids_wrap_round":          {"fetch_add(1) + 1", "fetch_add(1) % (PUBLISHERS - 1)"},
		"registered_after_asking": {
			"with (var r = registry.lock()) { r.clients[id] = answers; }", "",
			"copy(path)));", "copy(path))); with (var r = registry.lock()) { r.clients[id] = answers; }",
		},
		"next_id_is_removed":      {"remove(id)", "remove(id + 1)"},
		"all_ids_are_removed":     {"remove(id)", "clear()"},
		"requests_are_not_closed": {"requests.close();", ""},
		"closed_before_joining":   {"for (var publisher in publishers)", "requests.close(); for (var publisher in publishers)"},
		"answer_awaited_in_lock":  {`expect_equal(answers.receive().value(), $"200 {path}");`, `with (var r = registry.lock()) { answers.receive(); }`},
		"request_is_sent_twice":   {"requests.send(Request(id, copy(path)));", "for (var i in 0..2) { requests.send(Request(id, copy(path))); }"},
	},
	"batch.pep": {
		"answers_are_read_late": {"var reader = async.Task<void>.spawn_local(() => { read_answers(stream, 0, ROWS); });", "", "reader.join();", "read_answers(stream, 0, ROWS);"},
		"reader_is_not_joined":  {"reader.join();", ""},
		"reader_is_cancelled":   {"reader.join();", "reader.cancel(); reader.join();"},
		"closed_before_reading": {"reader.join();", "stream.close(); reader.join();"},
		"clients_are_left":      {"for (var client in clients) { client.join(); }", "clients[1].join();"},
		"one_answer_too_many":   {"read_answers(stream, 0, ROWS)", "read_answers(stream, 0, ROWS + 1)"},
		"one_row_too_few":       {"row in 0..ROWS", "row in 0..ROWS - 1"},
		"notice_has_no_end":     {`stream.print_line("notice "`, `stream.print("notice "`},
		"row_is_counted_last": {
			"with (var t = tables.lock()) { t.rows[copy(words[0])] = t.rows[words[0]] + 1; }", "",
			`{words[1]}").is_err()) { return; }`, `{words[1]}").is_err()) { return; } with (var t = tables.lock()) { t.rows[copy(words[0])] = t.rows[words[0]] + 1; }`,
		},
		"count_is_read_unlocked": {
			"with (var t = tables.lock()) { t.rows[copy(words[0])] = t.rows[words[0]] + 1; }",
			`var (own, other) = (0, words[0] == "plain" ? "audited" : "plain"); with (var t = tables.lock()) { own = t.rows[other]; }
			with (var t = tables.lock()) { t.rows[copy(other)] = own; t.rows[copy(words[0])] = t.rows[words[0]] + 1; }`,
		},
	},
}

var smallerPrograms = map[string]*strings.Replacer{
	"batch.pep": strings.NewReplacer("ROWS = 40", "ROWS = 4", "65536", "600000", "131072", "600000"),
	"ids.pep":   strings.NewReplacer("PUBLISHERS = 6", "PUBLISHERS = 3", "REQUESTS = 3", "REQUESTS = 2"),
}

// TestLooseMutants holds that the loose build proves three services, and no mutant of theirs that sampling shows to fail.
func TestLooseMutants(t *testing.T) {
	for file, faults := range serviceMutants {
		for name, fault := range faults {
			t.Run(name, func(t *testing.T) {
				if provesService(t, file, fault...) {
					t.Error("no test shows the fault")
				}
			})
		}
	}
	for _, file := range []string{"queue.pep", "ids.pep", "batch.pep"} {
		if !provesService(t, file) {
			t.Errorf("%s has no proof", file)
		}
	}
}

// provesService reports whether all the entry points of a file's service have proofs.
func provesService(t *testing.T, file string, fault ...string) bool {
	folder := t.TempDir()
	jobq := filepath.Join(folder, "jobq")
	if os.CopyFS(folder, os.DirFS("../ebpf/testdata/services")) != nil || os.CopyFS(jobq, os.DirFS("testdata/loosely")) != nil {
		t.Fatal("the services cannot be copied")
	}
	for ; len(fault) > 0; fault = fault[2:] {
		edit(t, filepath.Join(jobq, file), strings.NewReplacer(fault[0], fault[1]), true)
	}
	if smaller, hasMain := smallerPrograms[file]; hasMain {
		if !*fullSize {
			edit(t, filepath.Join(jobq, file), smaller, true)
		}
		lowered, diagnostics := compiler.Compile(filepath.Join(jobq, file), compiler.Options{})
		if lowered == nil {
			t.Fatal(diagnostics[0].Message)
		}
		return provesLoosely(t, file, lowered, sched.AnyClock)
	}
	if !*fullSize {
		edit(t, filepath.Join(jobq, "jobq_test.pep"), strings.NewReplacer("workers: int = 4", "workers: int = 2"), true)
	}
	unit, diagnostics := compiler.Check(filepath.Join(jobq, "jobq_test.pep"), compiler.Options{Test: true})
	if unit == nil {
		t.Fatal(diagnostics[0].Message)
	}
	all := true
	for _, test := range unit.Tests {
		lowered, _ := unit.Test(test)
		all = provesLoosely(t, test.Name, lowered, sched.TestClock) && all
	}
	return all
}

// provesLoosely reports whether a program has a proof, and if so looks for a bug that belies it.
func provesLoosely(t *testing.T, name string, lowered *ir.Program, clock sched.Clock) bool {
	program, err := vm.Compile(lowered)
	if err != nil {
		t.Fatal(err)
	}
	task := &search.Task{Program: program, Seed: 1, Config: sched.Config{Memory: sched.ReleaseAcquire, Clock: clock, CPUs: 2}}
	options := loose.Options{Options: search.Options{Summary: &search.Summary{}}, Proof: &loose.Proof{}}
	if loose.Search(options)(t.Context(), task) != nil {
		t.Log("there is no proof of", name)
		return false
	}
	belie(t, name, task)
	return true
}
