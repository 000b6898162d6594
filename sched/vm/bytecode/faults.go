package bytecode

// ChooseFault is the variant of sched.Choose whose answer 0 is no fault.
const ChooseFault = ChooseLoop + 1
