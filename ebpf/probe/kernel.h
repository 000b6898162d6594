// The few definitions of Linux's ABI that futex.c needs. With these in place of
// the system's headers, any machine compiles it for both architectures.

typedef unsigned char __u8;
typedef unsigned short __u16, __be16;
typedef int __s32;
typedef unsigned int __u32, __be32, __wsum;
typedef long long __s64;
typedef unsigned long long __u64;

#include <bpf/bpf_helpers.h>

#define INLINE static __always_inline

#define MAP(name, map_type, key_type, value_type, entries) \
	struct {                                           \
		__uint(type, map_type);                    \
		__type(key, key_type);                     \
		__type(value, value_type);                 \
		__uint(max_entries, entries);              \
	} name SEC(".maps")

enum {
	BPF_MAP_TYPE_HASH = 1,
	BPF_MAP_TYPE_PERCPU_ARRAY = 6,
	BPF_MAP_TYPE_LRU_HASH = 9,
	BPF_MAP_TYPE_RINGBUF = 27,
};

enum { BPF_ANY, BPF_NOEXIST };

enum { EAGAIN = 11, EEXIST = 17, EDEADLK = 35, ETIMEDOUT = 110, ERESTART_RESTARTBLOCK = 516 };

enum { PROT_EXEC = 4, MAP_SHARED = 1, MAP_PRIVATE = 2, MAP_ANONYMOUS = 0x20 };

enum futex {
	FUTEX_WAIT = 0,
	FUTEX_WAKE = 1,
	FUTEX_REQUEUE = 3,
	FUTEX_CMP_REQUEUE = 4,
	FUTEX_WAKE_OP = 5,
	FUTEX_LOCK_PI = 6,
	FUTEX_UNLOCK_PI = 7,
	FUTEX_WAIT_BITSET = 9,
	FUTEX_WAKE_BITSET = 10,
	FUTEX_WAIT_REQUEUE_PI = 11,
	FUTEX_CMP_REQUEUE_PI = 12,
	FUTEX_LOCK_PI2 = 13,
	FUTEX_CMD_MASK = 127,
	FUTEX_PRIVATE_FLAG = 128,
};
const enum futex *export_futex;

struct bpf_raw_tracepoint_args {
	__u64 args[2];
};

struct syscall_exit {
	__u64 common, number;
	long result;
};

struct bpf_pidns_info {
	__u32 pid, tgid;
};

// The registers are numbered by their place in struct pt_regs.
#if defined(__TARGET_ARCH_x86)
#define NR_FUTEX 202
#define NR_MMAP 9
#define ADDRESS_MASK (~0ull)
enum { REG_ARG0 = 14, REG_ARG1 = 13, REG_ARG2 = 12, REG_ARG3 = 7, REG_NUMBER = 15, REG_FP = 4, REG_PC = 16, REG_SP = 19, REG_LR = -1 };
#elif defined(__TARGET_ARCH_arm64)
#define NR_FUTEX 98
#define NR_MMAP 222
#define ADDRESS_MASK ((1ull << 48) - 1) // above it, a return address may be signed
enum { REG_ARG0, REG_ARG1, REG_ARG2, REG_ARG3, REG_NUMBER = 8, REG_FP = 29, REG_LR, REG_SP, REG_PC };
#endif

// A caller is the registers that a system call or a uprobe has saved.
struct caller {
	__u64 *registers;
	int typed; // the verifier knows what the pointer is, and lets us read through it
};

INLINE __u64 saved(struct caller caller, int index)
{
	__u64 value;
	if (caller.typed)
		return caller.registers[index];
	bpf_probe_read_kernel(&value, sizeof value, caller.registers + index);
	return value;
}
