// For kernels that expect `0 1 0`: the first line whose check failed, whether the end was reached, and a zero that the
// compiler cannot know.
#define CHECK(...) do { if (!(__VA_ARGS__) && result[0] == 0) result[0] = __LINE__; } while (0)
#define SAME(a, b) CHECK(all((a) == (b)))
#define ZERO result[2]
#define DONE result[1] = 1
