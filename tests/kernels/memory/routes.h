// The ways that a pointer can go from its variable to an access. `route` gives `a` or `b` back, as `which` says.
#define ROUTES(space)                                                                                            \
    __attribute__((noinline)) space int *passed_##space(space int *pointer) { return pointer; }                  \
    space int *route_##space(int route, int which, space int *a, space int *b) {                                 \
        space int *kept[2] = {a, b};                                                                             \
        switch (route) {                                                                                         \
        case 0: return which ? passed_##space(b) : passed_##space(a);                                            \
        case 1: return which ? b : a;                                                                            \
        case 2: return kept[which];                                                                              \
        default: return (space int *)((size_t)a ^ (((size_t)a ^ (size_t)b) & -(size_t)which));                   \
        }                                                                                                        \
    }
ROUTES(private) ROUTES(local) ROUTES(constant) ROUTES(global)
