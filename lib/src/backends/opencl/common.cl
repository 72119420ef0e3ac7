// The start of every program. Before it, the host defines:
//   GROUP       the work items of a group, a power of two; 1 on a CPU
//   LANES       the values that a work item handles at once; 1 on most GPUs
//   WIDE(name)  `name` with that many lanes: WIDE(float) is float8 or float
//   SPAN        the elements that one group of an element-wise kernel covers

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))

// Gives a work item its share of the span with this number. It takes several turns, and in each turn
// neighbouring items touch neighbouring memory.
#define FOR_SPAN(index, span, count)                                   \
  for (uint index = (uint)(span)*SPAN + (uint)get_local_id(0) * LANES, \
            span_end = min((uint)(span)*SPAN + SPAN, count);           \
       index < span_end; index += GROUP * LANES)
#define FOR_ELEMENTS(index, count) FOR_SPAN (index, get_group_id(0), count)
