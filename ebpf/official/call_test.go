package official

import (
	"strings"
	"testing"

	"pepcheck/reports/result"
	"pepcheck/sched/rt/header"
)

func TestClassify(t *testing.T) {
	const (
		lock = "syscall _async_sys_futex_wait _async_lock_contended@async/lock _async_sys_mutex_lock "
		wait = "syscall _async_sys_futex_wait _async_sys_condition_wait@async/lock "
	)
	for stack, want := range map[string]Call{
		lock + "Mutex<Map<int,Job@main>>._lock MutexGuard<Map<int,Job@main>>.construct pay@bank": {header.Mutex, "Mutex", "<Map<int,Job>>", "pay"},
		lock + "Mutex<Book>.lock fill Once.call main":                                            {header.Mutex, "Mutex", "<Book>", "fill"},
		lock + "Mutex<Book>.lock Latch@main.wait main":                                           {header.Mutex, "Mutex", "<Book>", "Latch.wait"},
		lock + "_async_sys_condition_wait Condition<Book>.wait take":                             {header.Mutex, "Mutex", "<Book>", "take"},
		lock + "_SyncQueue._pop Mutex<Book>._unlock pay":                                         {header.Guard, "Mutex", "<Book>", "pay"},
		lock + "Channel<int>.send feed":                                                          {header.Guard, "Channel", "<int>", "feed"},
		lock + "pay":                                                                             {header.Mutex, "", "", "pay"},
		wait + "Condition<Book>.wait take":                                                       {header.Condition, "Condition", "<Book>", "take"},
		wait + "Condition<_Permits>.wait Semaphore.acquire SemaphorePermit.construct fetch":      {header.Semaphore, "Semaphore", "", "fetch"},
		wait + "Channel<Job>.receive ChannelIterator<Job>.next Pool<Job>.work":                   {header.Channel, "Channel", "<Job>", "Pool<Job>.work"},
		wait + "_async_thread_park Select<Event>.wait main":                                      {header.Select, "Select", "<Event>", "main"},
		wait + "_Pool@async/workers.serve _async_thread_main":                                    {header.Condition, "", "", ""},
		"pthread_cond_wait _async_sys_condition_wait Condition<S>.wait RwLock<Config>.read show": {header.RwLock, "RwLock", "<Config>", "show"},
		"syscall main": {Caller: "main"},
		"__lll_lock_wait_private calloc Channel<int>.send feed": {},
	} {
		var frames []result.Frame
		for _, function := range strings.Fields(stack) {
			frames = append(frames, result.Frame{Function: function})
		}
		if got, ours := Classify(frames); got != want || ours != (want != Call{}) {
			t.Errorf("%s: got %+v, %v; want %+v", stack, got, ours, want)
		}
	}
}
