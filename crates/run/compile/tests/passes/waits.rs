//! Which loops are proved not to wait. `tests/kernels/waits` at the project's root runs those that do.

use abreast_compile::Options;

use crate::files::compile;
use crate::flat;

fn waits(body: &str) -> bool {
    let source = format!(
        "kernel void test(global int *p, global int *out, global float *f, int n) {{
             volatile global int *v = p;
             int id = get_global_id(0);
             {body}
         }}"
    );
    flat(&compile(&source), &Options::default()).waits
}

#[test]
fn loops_that_make_progress_by_themselves_do_not_wait() {
    for body in [
        "for (int i = 0; i < n; i++) out[atomic_inc(p)] = i;",
        "for (int i = p[id]; i < p[id + 1]; i++) out[atomic_inc(p)] = i;",
        "for (int i = id; p[i]; i = p[i]) atomic_inc(out + i);",
        "for (int i = 0; i < n; i++) if (v[i]) out[i] = 1;",
        "int old; do old = *v; while (atomic_cmpxchg(p, old, old * 3) != old);",
        "int old = *v, seen; while ((seen = atomic_cmpxchg(p + id / 2, old, old * 3)) != old) old = seen;",
        "int old = *v, seen; do { seen = old; old = atomic_cmpxchg(p, seen, seen * 3); } while (old != seen);",
        "int old = *v; while (old < id) { int seen = atomic_cmpxchg(p, old, id); if (seen == old) break; old = seen; }",
        "for (int i = 0; i < n; i++) {
             union { uint bits; float number; } old, new;
             do { old.number = *(volatile global float *)(f + i); new.number = old.number + 1; }
             while (atomic_cmpxchg((global uint *)(f + i), old.bits, new.bits) != old.bits);
         }",
        "for (int task; (task = atomic_inc(p)) < n;) out[task] = task;",
        "for (int task = atomic_add(p, 4); task < n; task = atomic_add(p, 4)) out[task] = task;",
    ] {
        assert!(!waits(body), "{body}");
    }
}

#[test]
fn any_other_loop_that_polls_may_wait() {
    for body in [
        "while (atomic_cmpxchg(p, n, 1) != n);",
        "for (;;) { int held = *v; if (held < 1 && atomic_cmpxchg(p, held, held + 1) == held) break; }",
        "int old; do old = *v & ~1; while (atomic_cmpxchg(p, old, old | 1) != old);",
        "int old = *v; while (atomic_cmpxchg(p, old, 1) != old);",
        "while (atomic_inc(p) != 0) atomic_dec(p);",
        "while (atomic_inc(p) < n) atomic_dec(p);",
        "while (atomic_add(p, n) != id);",
        "for (int spins = 0; spins < 1 << 30; spins++) if (atomic_xchg(p, 1) == 0) break;",
        "int seen[4]; do seen[id & 3] = *v; while (seen[n & 3] != id);",
        "for (int spins = 0; p[0] != id; spins++) { mem_fence(CLK_GLOBAL_MEM_FENCE); out[id] = spins; }",
        "int seen; do seen = p[0]; while (seen < id); out[id] = seen;",
        "for (;;) { do { if (*v != id) break; return; } while (0); out[id]++; }",
    ] {
        assert!(waits(body), "{body}");
    }
}
